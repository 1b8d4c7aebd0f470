package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
)

// session is one recorded run, as a fixture stores it.
type session struct {
	Metadata metadata `json:"metadata"`
	Events   []event  `json:"events"`
}

type metadata struct {
	Args           []string          `json:"args"`
	Env            map[string]string `json:"env"`
	Version        string            `json:"version"`
	RunError       *string           `json:"run_error,omitempty"`
	Duration       int64             `json:"duration"`
	ClockStartUnix int64             `json:"clock_start_unix"`
}

type event struct {
	TimeMS int64     `json:"time_ms"`
	Kind   string    `json:"kind"`
	Data   eventData `json:"data"`
}

// eventData has the fields of every kind of event.
type eventData struct {
	Lines       []string        `json:"lines,omitempty"`
	Text        string          `json:"text,omitempty"`
	Method      string          `json:"method,omitempty"`
	Event       string          `json:"event,omitempty"`
	MessageType string          `json:"message_type,omitempty"`
	Payload     json.RawMessage `json:"payload,omitempty"`
	Error       string          `json:"error,omitempty"`
	Status      *status         `json:"status,omitempty"`
	RunError    *string         `json:"run_error,omitempty"`
}

func (s *session) save(file string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(s); err != nil {
		return err
	}
	return os.WriteFile(file, text.Bytes(), 0o644)
}

func splitLines(text string) []string {
	lines := strings.SplitAfter(text, "\n")
	if lines[len(lines)-1] == "" {
		return lines[:len(lines)-1]
	}
	return lines
}

func messageOf(err error) *string {
	if err == nil {
		return nil
	}
	message := err.Error()
	return &message
}
