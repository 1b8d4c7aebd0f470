package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"sort"
	"sync"
	"time"
)

const (
	codeInvalidArgument    = 3
	codeNotFound           = 5
	codeFailedPrecondition = 9
	codeUnimplemented      = 12
)

// inventory is the daemon. It keeps its items in memory.
type inventory struct {
	lock  sync.Mutex
	items map[string]item
}

func serve(in invocation) error {
	listener, err := net.Listen("tcp", in.address)
	if err != nil {
		return err
	}
	fmt.Fprintf(in.stdout, "Listening on %s\n", listener.Addr())
	return http.Serve(listener, &inventory{items: map[string]item{}})
}

func (v *inventory) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	response, refusal := v.answer(r)
	if refusal != nil {
		w.WriteHeader(http.StatusBadRequest)
		response = refusal
	}
	json.NewEncoder(w).Encode(response)
}

func (v *inventory) answer(r *http.Request) (any, *status) {
	// Its fields cover those of every other request.
	var request adjustRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return nil, &status{codeInvalidArgument, err.Error()}
	}
	v.lock.Lock()
	defer v.lock.Unlock()
	found, exists := v.items[request.Name]

	switch r.URL.Path {
	case listItems:
		all := []item{}
		for _, each := range v.items {
			all = append(all, each)
		}
		sort.Slice(all, func(i, j int) bool { return all[i].Name < all[j].Name })
		return listResponse{all}, nil

	case adjustItem:
		count := found.Count + request.By
		if count < 0 {
			return nil, &status{codeFailedPrecondition, fmt.Sprintf("only %d %s left", found.Count, request.Name)}
		}
		v.items[request.Name] = item{request.Name, count, time.Now().UTC().Truncate(time.Second)}
		return v.items[request.Name], nil

	case getItem, removeItem:
		if !exists {
			return nil, &status{codeNotFound, fmt.Sprintf("no item named %q", request.Name)}
		}
		if r.URL.Path == removeItem {
			delete(v.items, request.Name)
		}
		return found, nil
	}
	return nil, &status{codeUnimplemented, "no method " + r.URL.Path}
}
