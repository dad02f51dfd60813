package devtools

import (
	"fmt"
	"strings"
	"testing"
)

func wrap(message string) string {
	return fmt.Sprintf(`{"id":1,"method":"Target.sendMessageToTarget","params":{"message":%s}}`, encode(message))
}

var (
	respelled = map[string]string{
		` { "method" : "A.\u0062", "\u0069d": 7 } `:                       `{"id":7,"method":"A.b","params":{}}`,
		`{"id":0,"sessionId":"","method":"A.b","params":null}`:            `{"id":0,"method":"A.b","params":{}}`,
		`{"id":1,"sessionId":"F0","method":"A.b","params":{"t\u0079":1}}`: `{"id":1,"method":"A.b","params":{"ty":1},"sessionId":"F0"}`,
		`{"id":1,"method":"A.b","params":{"text":"<é\ud800\u0000"}}`:      `{"id":1,"method":"A.b","params":{"text":"<é\ud800\u0000"}}`,
		wrap(`{"method": "A.\u0062", "id": 2}`):                           wrap(`{"id":2,"method":"A.b","params":{}}`),
	}
	unreadable = map[string]string{
		"{\"id\":1,\"method\":\"A.b\",\"params\":{\"x\":\"\t\"}}":   "invalid character",
		"{\"id\":1,\"method\":\"A.b\",\"params\":{\"x\":\"\xff\"}}": "not UTF-8",
		"{\"id\":1,\"method\":\"A.b\"}\x00{}":                       "invalid character",
		"\xd8\x18\x5a\x00\x00\x00\x02\xbf\xff":                      "not UTF-8", // CBOR
		`{"id":1,"method":"A.b","params":{"x":"\v"}}`:               "invalid character",
		`{"id":1,"method":"A.b","Method":"C.d"}`:                    `unknown field "Method"`,
		`{"id":1,"method":"A.b","\u006dethod":"C.d"}`:               `"method" twice`,
		`{"id":1,"method":"A.b","params":{"x":[{"y":1,"y":2}]}}`:    `"y" twice`,
		`{"id":1,"method":"A.b","params":{"x":1e999}}`:              "1e999",
		`{"id":1,"method":"A.b\u0000"}`:                             "not of the form",
		`{"id":1,"method":"A.b","sessionId":"\""}`:                  "its sessionId",
		`{"id":"1","method":"A.b"}`:                                 "id has the wrong type",
		`{"id":1,"method":"A.b","params":[]}`:                       "params has the wrong type",
		`{"method":"A.b"}`:                                          "no id",
		`null`:                                                      "no id",
		``:                                                          "no JSON object",
		wrap(`{"id":1,"method":"A.b",}`):                            "in its message",
		`{"id":1,"method":"Target.sendMessageToTarget"}`:            "in its message",
		wrap(wrap(wrap(wrap(wrap(wrap(wrap(wrap(wrap(`{}`))))))))):  "wrapped more than",

		`{"id":1,"method":"A.b","params":{"x":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}}`: "nested more than",
	}
)

func TestACommandHasOneReadingOrIsRefused(t *testing.T) {
	for message, want := range respelled {
		if command, err := ParseCommand([]byte(message)); err != nil {
			t.Errorf("%s: %v", message, err)
		} else if got := string(command.Encode()); got != want {
			t.Errorf("%s: got %s, want %s", message, got, want)
		}
	}
	for message, want := range unreadable {
		if _, err := ParseCommand([]byte(message)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.99q: got %v, want %q", message, err, want)
		}
	}
}

func FuzzCommand(f *testing.F) {
	for message := range respelled {
		f.Add([]byte(message))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		command, err := ParseCommand(message)
		if err != nil {
			return
		}
		spelled := string(command.Encode())
		again, err := ParseCommand([]byte(spelled))
		if err != nil || string(again.Encode()) != spelled || again.Innermost().Method != command.Innermost().Method || strings.Contains(spelled, "\x00") {
			t.Errorf("%q became %q: %v", message, spelled, err)
		}
	})
}
