package main

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io/fs"
	"testing"
)

// TestMembersHaveNoDataDescriptor walks the local headers, as PyPI's upload check does.
func TestMembersHaveNoDataDescriptor(t *testing.T) {
	text := bytes.Repeat([]byte("text"), 100)
	packed, err := packMembers([]member{{"a/b.py", text, 0o644}, {"empty", nil, 0o755}})
	if err != nil {
		t.Fatal(err)
	}
	rest, le := packed, binary.LittleEndian
	for range 2 {
		if !bytes.HasPrefix(rest, []byte("PK\x03\x04")) || le.Uint16(rest[6:])&hasDescriptor != 0 {
			t.Fatalf("got the header % x", rest[:30])
		}
		rest = rest[30+int(le.Uint16(rest[26:]))+int(le.Uint16(rest[28:]))+int(le.Uint32(rest[18:])):]
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil || !bytes.HasPrefix(rest, []byte("PK\x01\x02")) {
		t.Fatalf("the directory does not follow the members: %v", err)
	}
	if got, err := fs.ReadFile(archive, "a/b.py"); err != nil || !bytes.Equal(got, text) || archive.File[1].Mode() != 0o755 {
		t.Errorf("got %q, %v and the mode %v", got, err, archive.File[1].Mode())
	}
}

func TestPythonVersion(t *testing.T) {
	for number, want := range map[string]string{
		"1.2.0":        "1.2.0",
		"1.2.0-rc.1":   "1.2.0rc1",
		"1.2.0-beta":   "1.2.0b0",
		"1.2.0-My-try": "1.2.0.dev0+my.try",
		"1.2.0+dirty":  "1.2.0+dirty",
		"(devel)":      "0.0.0.dev0",

		"0.0.0-20260102030405-0123456789ab":         "0.0.0.dev20260102030405+g0123456789ab",
		"1.2.1-0.20260102030405-0123456789ab+dirty": "1.2.1.dev20260102030405+g0123456789ab.dirty",
	} {
		if got := pythonVersion(number); got != want {
			t.Errorf("%s: got %s, want %s", number, got, want)
		}
	}
}
