package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"time"
)

const (
	version      = "1.0.0"
	recordFolder = "cmd/stock/testdata/sessions"
)

// record is run, and also saves the run as a fixture.
func record(live world, args []string) error {
	complain := func(err error) error {
		fmt.Fprintf(live.stderr, "[stock] cannot record: %v\n", err)
		return err
	}
	file, err := nextFixture(args[1:])
	if err != nil {
		return complain(err)
	}

	tape := &recorder{started: time.Now()}
	runErr := run(world{
		stdin:   io.TeeReader(live.stdin, tap{tape, "stdin"}),
		stdout:  io.MultiWriter(live.stdout, tap{tape, "stdout"}),
		stderr:  io.MultiWriter(live.stderr, tap{tape, "stderr"}),
		connect: func(address string) client { return recordingClient{tape, live.connect(address)} },
	}, args)
	tape.add("exit", eventData{RunError: messageOf(runErr)})

	env := map[string]string{}
	if address := os.Getenv("STOCK_SERVER"); address != "" {
		env["STOCK_SERVER"] = address
	}
	recorded := session{
		Metadata: metadata{
			Args:           args,
			Env:            env,
			Version:        version,
			RunError:       messageOf(runErr),
			Duration:       time.Since(tape.started).Nanoseconds(),
			ClockStartUnix: tape.started.Unix(),
		},
		Events: tape.events,
	}
	if err := recorded.save(file); err != nil {
		return complain(err)
	}
	return runErr
}

// nextFixture names a file NN_slug.json, numbered after those in the folder.
func nextFixture(args []string) (string, error) {
	entries, err := os.ReadDir(recordFolder)
	if err != nil {
		return "", err
	}
	highest := 0
	for _, entry := range entries {
		var number int
		if _, err := fmt.Sscanf(entry.Name(), "%d_", &number); err == nil {
			highest = max(highest, number)
		}
	}
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(strings.Join(args, " ")), 8)
	if words == nil {
		words = []string{"stock"}
	}
	return filepath.Join(recordFolder, fmt.Sprintf("%02d_%s.json", highest+1, strings.Join(words, "-"))), nil
}

type recorder struct {
	started time.Time
	events  []event
}

func (r *recorder) add(kind string, data eventData) {
	r.events = append(r.events, event{time.Since(r.started).Milliseconds(), kind, data})
}

func (r *recorder) addMessage(method, role string, message any) error {
	payload, err := json.Marshal(message)
	name := "stock." + reflect.Indirect(reflect.ValueOf(message)).Type().Name()
	r.add("grpc", eventData{Method: method, Event: role, MessageType: name, Payload: payload})
	return err
}

// tap records what passes through a standard stream.
type tap struct {
	tape *recorder
	kind string
}

func (t tap) Write(chunk []byte) (int, error) {
	if t.kind == "stdin" {
		t.tape.add(t.kind, eventData{Text: string(chunk)})
	} else {
		t.tape.add(t.kind, eventData{Lines: splitLines(string(chunk))})
	}
	return len(chunk), nil
}

type recordingClient struct {
	tape *recorder
	live client
}

func (c recordingClient) call(method string, request, response any) error {
	if err := c.tape.addMessage(method, "request", request); err != nil {
		return err
	}
	err := c.live.call(method, request, response)
	if err == nil {
		return c.tape.addMessage(method, "response", response)
	}
	failure := eventData{Method: method, Event: "error", Error: err.Error()}
	errors.As(err, &failure.Status)
	c.tape.add("grpc", failure)
	return err
}
