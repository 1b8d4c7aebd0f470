import assert from 'node:assert/strict';
import { callRetake, describeWithGo, resultFor, HELP, stock } from './stock';

const FILTERING_MAIN = `package main

import (
	"flag"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	flag.Parse()
	if os.Getenv("MATCH_NOTHING") != "" {
		flag.Set("test.run", "/^no such fixture$")
	}
	os.Exit(m.Run())
}
`;

describeWithGo('a Go harness whose filter matches nothing', () => {
  it('errors every fixture, though the test binary passes', async () => {
    const project = stock().write({ 'cmd/stock/main_test.go': FILTERING_MAIN });
    assert.equal(resultFor(await callRetake(project, ['run']), HELP).verdict, 'passed');
    const { results } = await callRetake(project, ['run'], { MATCH_NOTHING: '1' });
    assert.deepEqual(new Set(results.map(({ verdict }) => verdict)), new Set(['errored']));
  });
});
