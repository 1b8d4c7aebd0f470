package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// replayClient answers calls from a session's traffic, in order. A call that
// does not fit gets an error, which the command treats like any other.
type replayClient struct {
	traffic []eventData
	next    int
}

func (c *replayClient) call(method string, request, response any) error {
	asked, err := c.consume(method)
	if err != nil {
		return err
	}
	sent, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if !sameJSON(asked.Payload, sent) {
		return fmt.Errorf("grpc %s request[%d] mismatch: sent %s", method, c.next-1, sent)
	}

	answer, err := c.consume(method)
	if err != nil {
		return err
	}
	if answer.Status != nil {
		return answer.Status
	}
	if answer.Event == "error" {
		return errors.New(answer.Error)
	}
	if err := json.Unmarshal(answer.Payload, response); err != nil {
		return fmt.Errorf("grpc %s response[%d] unmarshal: %w", method, c.next-1, err)
	}
	return nil
}

func (c *replayClient) consume(method string) (eventData, error) {
	if c.next == len(c.traffic) {
		return eventData{}, fmt.Errorf("grpc %s event[%d] missing", method, c.next)
	}
	recorded := c.traffic[c.next]
	if recorded.Method != method {
		return eventData{}, fmt.Errorf("grpc event[%d] unexpected method %s, want %s", c.next, recorded.Method, method)
	}
	c.next++
	return recorded, nil
}

func (c *replayClient) leftOver() error {
	if c.next == len(c.traffic) {
		return nil
	}
	return fmt.Errorf("grpc event[%d] for %s was not consumed", c.next, c.traffic[c.next].Method)
}

func sameJSON(a, b []byte) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}
