package personal

import (
	"slices"
	"strings"
	"testing"
)

var allKinds = []string{"email", "card", "iban", "ssn", "phone"}

// In each text, «» stand around what is to be found. The numbers are those that issuers publish for tests.
var cases = map[string][]string{
	"email": {
		"Kim <«kim.lee+shop@mail.example.co.uk»>.", "mailto:«o'neil@example.org»?subject=a", "'«KIM@EXAMPLE.COM»'",
		"«jürgen@bücher.example»", "请写信给«kim@example.com»谢谢", "https://example.com/?to=«kim%40example.com»&a=1",
		"1,«kim@example.co.za»,2", "b'«kim@corp.internal»'", `a\n«kim@example.com»`,
		"https://example.com/u/«kim@example.com»",
		"git@example.com:a/b.git", "ssh://kim@example.com/a", "postgres://kim:pw@db.example.com/a",
		"kim@example.com:/srv",
		"icon@2x.png", "react@18.2.0", "getty@tty1.service", "aes128-gcm@openssh.com", "@scope/name", "root@localhost",
	},
	"card": {
		"«4111 1111 1111 1111» 12/28", "«5555-5555-5555-4444».", "«378282246310005»,«3782 822463 10005»",
		"«2223003122003222».0",
		"«6011111111111117»", "«30569309025904»", "card: «4222222222222»",
		"Visa-«4111111111111111»", "a\n-«4111111111111111»", "GET /cards/«4111111111111111»",
		"«4111 1111 1111 1111» 1228",
		"blk_-4111111111111111", "x = -4111111111111111", "$4111111111111111", "/feature/4111111111111111",
		"4e00 4111 1111 1111 1111", "00000010: 4111 1111 1111 1111 6f20",
		"4222222222222", "4111111111111112", "1767225600123456", "0.4111111111111111", "a4111111111111111",
		"4111 1111-1111 1111",
	},
	"iban": {
		"«DE89 3704 0044 0532 0130 00» EUR", "(«GB82WEST12345698765432»)", "«no9386011117947»",
		"«FR14 2004 1010 0505 0001 3M02 606»",
		"DE89370400440532013001", "XDE89370400440532013000", "DE893704004405320130000", "ZZ89370400440532013000",
	},
	"ssn": {
		"«512-34-6789».", `"ssn": «512346789»`, "Social Security Number: «512 34 6789»",
		"512346789", "000-34-6789", "666-34-6789", "912-34-6789", "512-00-6789", "512-34-0000", "1-512-34-6789",
	},
	"phone": {
		"«+49 30 901820»", "«+14155552671»,", "«+44 (0)20 7946 0958» 2026", "«(415) 555-2671»", "(«415-555-2671»)",
		"«+1 (415) 555-2671»",
		"«1-415-555-2671»", "«+33.1.23.45.67.89»", "«+353 1 234 5678»", "«(+49) 30 901820»",
		`"homePhone": "«030 901820»"`, "Tel.: «030/901820»",
		"4155552671", "hotel: 12345678", "+2147483647", "+1.2345678901", "12:00:00 +0100 2026", "1.0.0+20130313144700",
		"115-555-2671",
		"192.168.100.1000", "@@ -1,7 +1234567,8 @@",
	},
}

var unmark = strings.NewReplacer("«", "", "»", "")

func TestFind(t *testing.T) {
	for kind, texts := range cases {
		for _, want := range texts {
			got := unmark.Replace(want)
			for _, span := range slices.Backward(Find([]string{kind}, "", []byte(got))) {
				got = got[:span.Start] + "«" + got[span.Start:span.End] + "»" + got[span.End:]
			}
			if got != want {
				t.Errorf("%s: got %s, want %s", kind, got, want)
			}
		}
	}
}

func TestTheKeyIsAContextWord(t *testing.T) {
	for key, want := range map[string]int{"phone_number": 1, "mobile": 1, "id": 0, "": 0} {
		if got := Find(allKinds, key, []byte("030 901820")); len(got) != want {
			t.Errorf("under %q: got %v", key, got)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, texts := range cases {
		f.Add([]byte(unmark.Replace(strings.Join(texts, "\n"))))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, span := range Find(allKinds, "phone", text) {
			if span.Start < 0 || span.Start >= span.End || span.End > len(text) {
				t.Fatalf("found %v in %d bytes", span, len(text))
			}
		}
	})
}
