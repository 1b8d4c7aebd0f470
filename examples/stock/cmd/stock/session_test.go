package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// TestRecordedSessions replays each fixture in this process. With
// STOCK_UPDATE_SESSIONS=true it rewrites the text that differs.
func TestRecordedSessions(t *testing.T) {
	_, thisFile, _, _ := runtime.Caller(0)
	folder := filepath.Join(filepath.Dir(thisFile), "testdata", "sessions")
	update := os.Getenv("STOCK_UPDATE_SESSIONS") == "true"

	var names []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, ".json") {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(names) == 0 {
		t.Skip("there are no fixtures")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			checkSession(t, filepath.Join(folder, name), update)
		})
	}
}

func checkSession(t *testing.T, file string, update bool) {
	recorded := loadSession(t, file)
	for name, value := range recorded.Metadata.Env {
		t.Setenv(name, value)
	}
	var stdin, stdout, stderr strings.Builder
	daemon := &replayClient{}
	for _, each := range recorded.Events {
		switch each.Kind {
		case "stdin":
			stdin.WriteString(each.Data.Text)
		case "grpc":
			daemon.traffic = append(daemon.traffic, each.Data)
		}
	}

	connect := func(string) client { return daemon }
	runErr := run(world{strings.NewReader(stdin.String()), &stdout, &stderr, connect}, recorded.Metadata.Args)

	expectedErr := recorded.Metadata.RunError
	if expectedErr == nil && runErr != nil {
		t.Fatalf("command failed for %s: %v", file, runErr)
	}
	if expectedErr != nil && runErr == nil {
		t.Fatalf("expected run error for %s", file)
	}
	if err := daemon.leftOver(); err != nil {
		t.Fatal(err)
	}

	rewritten := false
	differs := func(what, expected, actual string, rewrite func()) {
		if !update {
			t.Errorf("%s differs\nexpected: %q\nactual:   %q", what, expected, actual)
			return
		}
		rewrite()
		rewritten = true
	}
	for _, stream := range []struct{ kind, text string }{{"stdout", stdout.String()}, {"stderr", stderr.String()}} {
		if expected := recorded.stream(stream.kind); expected != stream.text {
			differs(stream.kind, expected, stream.text, func() { recorded.setStream(stream.kind, stream.text) })
		}
	}
	if runErr != nil && *expectedErr != runErr.Error() {
		differs("run_error", *expectedErr, runErr.Error(), func() { recorded.setRunError(runErr) })
	}
	if rewritten {
		if err := recorded.save(file); err != nil {
			t.Fatal(err)
		}
	}
}

func loadSession(t *testing.T, file string) *session {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var loaded session
	if err := json.Unmarshal(text, &loaded); err != nil {
		t.Fatalf("cannot parse %s: %v", file, err)
	}
	return &loaded
}

func (s *session) stream(kind string) string {
	var lines []string
	for _, each := range s.Events {
		if each.Kind == kind {
			lines = append(lines, each.Data.Lines...)
		}
	}
	return strings.Join(lines, "")
}

// setStream replaces a stream's events with one, before the exit.
func (s *session) setStream(kind, text string) {
	s.Events = slices.DeleteFunc(s.Events, func(each event) bool { return each.Kind == kind })
	if text == "" {
		return
	}
	at := slices.IndexFunc(s.Events, func(each event) bool { return each.Kind == "exit" })
	if at == -1 {
		at = len(s.Events)
	}
	s.Events = slices.Insert(s.Events, at, event{Kind: kind, Data: eventData{Lines: splitLines(text)}})
}

func (s *session) setRunError(err error) {
	s.Metadata.RunError = messageOf(err)
	for i := range s.Events {
		if s.Events[i].Kind == "exit" {
			s.Events[i].Data.RunError = messageOf(err)
		}
	}
}
