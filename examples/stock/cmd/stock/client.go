package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const (
	listItems  = "/stock.Inventory/ListItems"
	getItem    = "/stock.Inventory/GetItem"
	adjustItem = "/stock.Inventory/AdjustItem"
	removeItem = "/stock.Inventory/RemoveItem"
)

type item struct {
	Name    string    `json:"name"`
	Count   int       `json:"count"`
	Updated time.Time `json:"updated"`
}

type listRequest struct{}

type listResponse struct {
	Items []item `json:"items"`
}

type itemRequest struct {
	Name string `json:"name"`
}

type adjustRequest struct {
	Name string `json:"name"`
	By   int    `json:"by"`
}

// status is an error from the daemon itself. Its codes are those of gRPC.
type status struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (s *status) Error() string {
	return "the daemon refused: " + s.Message
}

// client is the one way to the daemon.
type client interface {
	call(method string, request, response any) error
}

type httpClient struct {
	address string
}

func connectByHTTP(address string) client {
	return httpClient{address}
}

func (c httpClient) call(method string, request, response any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	web := http.Client{Timeout: 10 * time.Second}
	reply, err := web.Post("http://"+c.address+method, "application/json", bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("cannot reach the daemon: %w", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusOK {
		return json.NewDecoder(reply.Body).Decode(response)
	}
	var refusal status
	if json.NewDecoder(reply.Body).Decode(&refusal) != nil {
		return fmt.Errorf("the daemon answered %s", reply.Status)
	}
	return &refusal
}
