package scan

import (
	"slices"
	"testing"
)

func TestAHeadingIsAContextWord(t *testing.T) {
	s := New(Spec{Personal: []string{"email", "card", "ssn", "phone"}})
	for text, want := range map[string][]string{
		"id,SSN,tel_no\n512346780,512346789,030 901820":                {"512346789", "030 901820"},
		" id         | home_phone \n---+---\n 4155552670 | 4155552671": {"4155552671"},
		`{"columns": ["id", "ssn"], "rows": [[512346780, 512346789]]}`: {"512346789"},
		"ssn,phone\n512-34-6789,none":                                  {"512-34-6789"},
		"hotel,phone_id\n4155552671,4155552671":                        nil,
	} {
		var got []string
		for _, f := range s.searchData("", []byte(text)) {
			got = append(got, text[f.Start:f.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
