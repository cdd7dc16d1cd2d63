package server

import "testing"

func TestADocumentsTextDecodesAsAnyString(t *testing.T) {
	for _, value := range []string{`""`, `"a\n\té\ud83d\ude00"`, `"a\ud83d b"`, "\"a\xff b\"", `"a\q"`, `"a\u12"`, `null`, `7`, `["a"]`} {
		want, wantErr := decode[string]([]byte(value))
		got, err := decode[documentText]([]byte(value))
		if (err == nil) != (wantErr == nil) || err == nil && string(*got) != *want {
			t.Errorf("%s gives %v and the error %v, want %v and %v", value, got, err, want, wantErr)
		}
	}
}
