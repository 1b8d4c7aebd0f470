import assert from 'node:assert/strict';
import { readFixture } from '../../src/formats/formats';
import { withFreePort } from '../../src/engine/record/free-port';
import { event, fixtureText, stdout, type EventJson } from '../support/fixtures';
import { action, button, flow, page } from '../support/flows';

function faultOf(text: string): string {
  const fixture = readFixture({ path: '/a.session.json', text, bom: false });
  return fixture.ok ? '' : fixture.problems[0].message;
}

const ACTIONS: [EventJson, RegExp][] = [
  [action('clik', button('A')), /must be one of "click"/],
  [action('click'), /^"click" needs a target/],
  [action('click', { ...button('A'), selector: 'a' }), /^a target has only one of/],
  [action('click', { name: 'A', label: 'A' }), /^"name" needs a "role"/],
  [action('click', { ...button('A'), x: 1 }), /^a point needs both/],
  [action('click', { ...button('A'), value: 'x' }), /^"value" means nothing for "click"/],
  [action('click', { rol: 'button' }), /"rol" means nothing in "action" events.*Did you mean "role"/],
  [action('fill', { label: 'A' }), /^"fill" needs "value"/],
  [action('fill', { label: 'A', value: ['x'] }), /takes one string/],
  [action('drag', { label: 'A', to: { x: 1, y: 1 } }), /^"to" needs one of/],
  [action('wait'), /either a target or a "url"/],
  [action('scroll'), /needs "dx" or "dy"/],
  [action('tap', button('A')), /needs a touch screen/],
  [stdout('x'), /^a flow has no "stdout" events/],
  [event('screenshot', { file: '1.png' }), /need "desktop"/],
];

describe('reading a flow', () => {
  for (const [given, fault] of ACTIONS)
    it(`refuses ${JSON.stringify(given.data)}`, () => assert.match(faultOf(flow('', [given])), fault));

  it('refuses a server that is not on this machine', () => {
    for (const url of ['https://shop.test/', 'http://localhost.shop.test/', 'http://localhost@shop.test/'])
      assert.match(faultOf(flow('', [], {}, { url })), /must be the address of the server on this machine/);
  });

  it('refuses a page in a fixture that is no flow', () => {
    assert.match(faultOf(fixtureText({ format: 2, args: ['a'] }, page())), /"page" events need "browser"/);
  });

  it('leaves format 1 its own "browser" key and "action" events', () => {
    const text = fixtureText({ args: ['a'], browser: 'lynx' }, event('action', 'jump'));
    const fixture = readFixture({ path: '/a.session.json', text, bom: false });
    assert.ok(fixture.ok);
    assert.deepEqual(
      [fixture.value.metadata.browser, fixture.value.steps[0].events[0]?.kind],
      [undefined, 'other'],
    );
  });
});

describe('the port of a new flow', () => {
  const freed = (...args: string[]) => {
    const command = withFreePort({
      args,
      cwd: '/',
      env: {},
      files: [],
      outputs: [],
      browser: { url: 'http://localhost:3000/a' },
    });
    return [command.browser?.url, ...command.args].join(' ');
  };

  it('becomes a free one where the command names it', () => {
    assert.equal(
      freed('app', '--port=3000', '13000'),
      'http://localhost:${retake.port}/a app --port=${retake.port} 13000',
    );
  });

  it('stays where the command does not', () => {
    assert.equal(freed('app', 'v3000'), 'http://localhost:3000/a app v3000');
  });
});
