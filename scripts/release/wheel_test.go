package main

import "testing"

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
