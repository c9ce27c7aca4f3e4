package main

import (
	"os"
	"testing"
)

func TestTypeScriptIsCurrent(t *testing.T) {
	want, err := generate("..")
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../" + output)
	if err != nil || string(got) != want {
		t.Fatalf("%s is out of date (%v); run make generate", output, err)
	}
}
