package main

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

const usage = `Usage: stock [--server ADDRESS] COMMAND

Commands:
  list             List every item
  show NAME        Show one item
  add NAME COUNT   Put items on the shelf
  take NAME COUNT  Take items off the shelf
  remove NAME      Forget an item, after asking
  serve            Run the daemon
  help             Show this text
`

type invocation struct {
	world
	operands []string
	address  string
	daemon   client
}

var commands = map[string]struct {
	operands int
	run      func(invocation) error
}{
	"list":   {0, list},
	"show":   {1, show},
	"add":    {2, add},
	"take":   {2, take},
	"remove": {1, remove},
	"serve":  {0, serve},
	"help":   {0, help},
}

func help(in invocation) error {
	fmt.Fprint(in.stdout, usage)
	return nil
}

func list(in invocation) error {
	var all listResponse
	if err := in.daemon.call(listItems, listRequest{}, &all); err != nil {
		return err
	}
	if len(all.Items) == 0 {
		fmt.Fprintln(in.stdout, "The shelves are empty.")
		return nil
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ITEM\tCOUNT")
	for _, each := range all.Items {
		fmt.Fprintf(table, "%s\t%d\n", each.Name, each.Count)
	}
	table.Flush()
	fmt.Fprint(in.stdout, text.String())
	return nil
}

func show(in invocation) error {
	var found item
	if err := in.daemon.call(getItem, itemRequest{Name: in.operands[0]}, &found); err != nil {
		return err
	}
	updated := found.Updated.UTC().Format(time.RFC3339)
	fmt.Fprintf(in.stdout, "Item:    %s\nCount:   %d\nUpdated: %s\n", found.Name, found.Count, updated)
	return nil
}

func add(in invocation) error {
	return adjust(in, +1)
}

func take(in invocation) error {
	return adjust(in, -1)
}

func adjust(in invocation, sign int) error {
	count, err := strconv.Atoi(in.operands[1])
	if err != nil || count <= 0 {
		return fmt.Errorf("the count must be a positive number, not %q", in.operands[1])
	}
	var now item
	request := adjustRequest{Name: in.operands[0], By: sign * count}
	if err := in.daemon.call(adjustItem, request, &now); err != nil {
		return err
	}
	fmt.Fprintf(in.stdout, "%s: %d in stock\n", now.Name, now.Count)
	return nil
}

func remove(in invocation) error {
	request := itemRequest{Name: in.operands[0]}
	var doomed item
	if err := in.daemon.call(getItem, request, &doomed); err != nil {
		return err
	}
	fmt.Fprintf(in.stdout, "Remove %s, with %d in stock? (y/n): ", doomed.Name, doomed.Count)
	// A failed read leaves no answer, and no answer is a no.
	answer, _ := bufio.NewReader(in.stdin).ReadString('\n')
	if strings.TrimSpace(answer) != "y" {
		fmt.Fprintln(in.stdout, "Kept.")
		return nil
	}
	if err := in.daemon.call(removeItem, request, &doomed); err != nil {
		return err
	}
	fmt.Fprintln(in.stdout, "Removed.")
	return nil
}
