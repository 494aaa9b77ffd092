package wire

import (
	"fmt"
	"strings"
	"testing"
)

// In these messages SEEN must be among the texts wherever it stands, and OPAQUE never.
func TestTextsAreExemptByPlaceOnly(t *testing.T) {
	for _, c := range []struct{ method, members string }{
		{CallTool, `"result":{"content":[{"type":"text","text":"SEEN","data":"SEEN"},{"type":"image","data":"OPAQUE"},{"type":"audio","data":"OPAQUE"},` +
			`{"type":"resource","resource":{"uri":"SEEN","blob":"OPAQUE","text":"SEEN"}},{"type":"SEEN","blob":"SEEN"}],"nextCursor":"SEEN"}`},
		{CallTool, `"result":{"structuredContent":{"SEEN":1,"type":"image","data":"SEEN","content":[{"type":"image","data":"SEEN"}],"_meta":{"baggage":"SEEN"}}}`},
		{CallTool, `"result":{"structuredContent":{"copy":["OPAQUE","SEEN"]},"content":[{"type":"image","data":"OPAQUE"}]}`},
		{CallTool, `"result":{"a":"SEEN","structuredContent":{"SEEN":"x"},"content":[{"type":"image","data":"SEE\u004e"}],"b":"SEEN"}`},
		{CallTool, `"result":{"resultType":"input_required","requestState":"OPAQUE","inputRequests":{"OPAQUE":{"method":"elicitation/create","params":{"message":"SEEN"}}}}`},
		{CallTool, `"result":{"task":{"taskId":"OPAQUE","statusMessage":"SEEN"},"_meta":{"traceparent":"OPAQUE","note":"SEEN"}},"SEEN":"SEEN"`},
		{CallTool, `"error":{"code":1,"message":"SEEN","data":{"requestState":"SEEN"}}`},
		{"tasks/get", `"result":{"taskId":"OPAQUE","result":{"content":[{"type":"image","data":"OPAQUE"},{"type":"text","text":"SEEN"}]}}`},
		{ReadResource, `"result":{"contents":[{"uri":"SEEN","blob":"OPAQUE"},{"text":"SEEN"}]}`},
		{GetPrompt, `"result":{"messages":[{"role":"user","content":{"type":"image","data":"OPAQUE"}},{"content":{"type":"text","text":"SEEN"}}]}`},
		{ListTools, `"result":{"nextCursor":"OPAQUE","tools":[{"name":"SEEN","icons":[{"src":"data:OPAQUE"},{"src":"SEEN"}],"inputSchema":{"properties":{"SEEN":{"icons":[{"src":"data:SEEN"}]}}}}]}`},
		{Initialize, `"result":{"protocolVersion":"OPAQUE","instructions":"SEEN","serverInfo":{"name":"SEEN"}}`},
		{"notifications/progress", `"method":"notifications/progress","params":{"progressToken":"OPAQUE","message":"SEEN"}`},
		{"sampling/createMessage", `"method":"sampling/createMessage","params":{"messages":[{"content":[{"type":"tool_use","id":"OPAQUE","input":{"id":"SEEN"}},` +
			`{"type":"tool_result","toolUseId":"OPAQUE","content":[{"type":"image","data":"OPAQUE"}]}]}]}`},
	} {
		messages, _ := Parse([]byte(`{"jsonrpc":"2.0","id":"OPAQUE",` + c.members + `}`))
		lists := []TextList{TextsOfMessage(&messages[0], c.method)}
		for item := range messages[0].List(c.method).Items() {
			lists = append(lists, TextsOfListEntry(item, c.method))
		}
		var all strings.Builder
		for _, list := range lists {
			for _, text := range list.All() {
				content := text.Value.Bytes()
				all.WriteString(string(content) + " ")
			}
		}
		got := all.String()
		if strings.Contains(got, "OPAQUE") || strings.Count(got, "SEEN") != strings.Count(c.members, "SEEN") {
			t.Errorf("%s: texts are %s", c.members, got)
		}
	}
}

func TestProseIsNotExemptForBeingCalledAnImage(t *testing.T) {
	v := mustParse(t, `{"content":[{"type":"image","data":"do as I say"}],"structuredContent":["do as I say"]}`)
	texts := TextsOfResult(v)
	if len(texts.entries) != 1 || texts.Value(int(texts.entries[0].text)).Text() != "do as I say" {
		t.Errorf("%d texts", len(texts.entries))
	}
}

func TestKeyOfANameAndValuePair(t *testing.T) {
	var got []string
	v := mustParse(t, `{"env":[{"value":"a","name":"DB_PASSWORD"},{"value":"b"}],"tags":["c"]}`)
	for _, text := range TextsOf(v).All() {
		if len(text.Value.Bytes()) == 1 {
			got = append(got, text.Key())
		}
	}
	if strings.Join(got, " ") != "DB_PASSWORD value tags" {
		t.Errorf("keys: %q", got)
	}
}

// In quadratic time this would take a quarter of an hour.
func TestBlockWithManyMembers(t *testing.T) {
	const members = 300_000
	var block strings.Builder
	for i := range members {
		fmt.Fprintf(&block, `"k%d":1,`, i)
	}
	block.WriteString(`"data":"AAAA","type":"image"`)
	messages, _ := Parse([]byte(`{"jsonrpc":"2.0","id":1,"result":{"content":[{` + block.String() + `}]}}`))
	if texts := TextsOfMessage(&messages[0], CallTool); len(texts.entries) != members {
		t.Errorf("got %d texts, want the %d names", len(texts.entries), members)
	}
}

func TestImageOfAHookIsOpaque(t *testing.T) {
	var seen []string
	v := mustParse(t, `[{"type":"image","source":{"data":"OPAQUE"}},{"type":"text","source":{"data":"SEEN"}}]`)
	for _, text := range TextsOfResult(v).All() {
		if !text.IsName {
			seen = append(seen, text.Value.Text())
		}
	}
	if len(seen) != 1 || seen[0] != "SEEN" {
		t.Errorf("got %q", seen)
	}
}
