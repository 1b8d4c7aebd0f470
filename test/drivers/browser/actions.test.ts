import assert from 'node:assert/strict';
import { resultFor, retakeJson, type JsonReport } from '../../support/cli';
import { action, button, flow, needsBrowser, page, pages, siteProject } from '../../support/flows';

const PAGES = pages({
  pointer: `
    <button onclick="say('click ' + event.shiftKey)">One</button>
    <button ondblclick="say('double')">Two</button>
    <button oncontextmenu="say('menu'); return false">Three</button>
    <button data-testid="four" onmouseover="say('hover')">Four</button>
    <b id="card" draggable="true">Card</b> <i id="bin" ondragover="return false" ondrop="say('dropped')">Bin</i>
    <canvas onclick="say(event.offsetX + ',' + event.offsetY)"></canvas>
    <div style="height: 3000px"></div>
    <script>addEventListener('scroll', () => say('scrolled'), { once: true })</script>`,
  form: `
    <label>Name <input onkeydown="event.ctrlKey && event.key === 'b' && say('bold')"></label>
    <label>Size <select><option>S<option value="l">Large</select></label>
    <label><input type="checkbox">Gift</label> <label><input type="checkbox" checked>Rush</label>
    <input type="file" id="file" hidden multiple
      onchange="Promise.all([...files].map(async (file) => file.name + ' ' + file.type + ' ' + await file.text())).then(say)">
    <button onclick="file.click()">Attach</button>`,
  first: `<a href="/second?step=2">Next</a> <a href="/second" target="_blank">Tab</a>`,
  second: `<h1>Second</h1><script>say('load ' + (sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1))</script>`,
  dialogs: `<button onclick="say(prompt('Name?') + ' ' + confirm('Sure?'))">Ask</button>`,
  late: `<b id="spinner">Wait</b><button onclick="setTimeout(() => { spinner.remove(); say('ready') }, 300)">Go</button>`,
  phone: `<body style="margin: 0"><button style="height: 400px; width: 100%; touch-action: none">Pad</button>
    <script>
      let start, last;
      const spread = ([a, b]) => Math.abs(a.clientX - b.clientX);
      ontouchstart = (event) => (start = last = event);
      ontouchmove = (event) => (last = event);
      ontouchend = (event) => {
        if (event.touches.length > 0) return;
        if (start.touches.length === 2) say('pinch ' + Math.round(spread(last.touches) / spread(start.touches)));
        else if (last !== start) say('swipe ' + (last.touches[0].clientX - start.touches[0].clientX));
        else say(event.timeStamp - start.timeStamp > 700 ? 'long press' : 'tap at width ' + innerWidth);
      };
    </script>`,
  clock: `<body><script>say(new Date().toISOString() + ' ' + navigator.language + ' ' + location.host)</script>`,
});

const said = (...texts: string[]) => texts.map((text) => `- paragraph: ${text}`);

const FLOWS = {
  'clicks, hovers, drags and scrolls': flow('pointer', [
    action('click', { ...button('One'), modifiers: ['Shift'] }),
    action('double_click', button('Two')),
    action('right_click', button('Three')),
    action('drag', { selector: '#card', to: { selector: '#bin' } }),
    action('hover', { test_id: 'four' }),
    action('click', { selector: 'canvas', x: 20, y: 30 }),
    action('scroll', { dy: 500 }),
    page(
      ...['One', 'Two', 'Three', 'Four'].map((name) => `- button "${name}"`),
      '- text: Card Bin',
      ...said('click true', 'double', 'menu', 'dropped', 'hover', '20,30', 'scrolled'),
    ),
  ]),
  'fills a form and uploads files': flow(
    'form',
    [
      action('fill', { label: 'Name', value: 'Jo' }),
      action('type', { value: 'ey' }),
      action('press', { key: 'Control+b' }),
      action('select', { label: 'Size', value: 'Large' }),
      action('check', { label: 'Gift' }),
      action('uncheck', { role: 'checkbox', nth: 1 }),
      action('upload', { ...button('Attach'), files: ['a.txt', { name: 'b.csv', text: 'inline' }] }),
      page(
        '- text: Name',
        '- textbox "Name": Joey',
        '- text: Size',
        '- combobox "Size":',
        '  - option "S"',
        '  - option "Large" [selected]',
        '- checkbox "Gift" [checked]',
        '- text: Gift',
        '- checkbox "Rush"',
        '- text: Rush',
        '- button "Attach"',
        ...said('bold', 'a.txt text/plain given,b.csv text/csv inline'),
      ),
    ],
    { files: { 'a.txt': { text: 'given' } } },
  ),
  'navigates, goes back, reloads and follows a new tab': flow('first', [
    action('click', { role: 'link', name: 'Next' }),
    action('wait', { url: '/second?*' }),
    action('reload'),
    action('navigate', { url: '/second' }),
    page('- heading "Second" [level=1]', ...said('load 3')),
    action('back'),
    action('back'),
    action('click', { role: 'link', name: 'Tab' }),
    page('- heading "Second" [level=1]', ...said('load 1')),
  ]),
  'answers dialogs': flow('dialogs', [
    action('click', button('Ask')),
    page('- prompt "Name?"'),
    action('dialog', { answer: 'accept', value: 'Jo' }),
    action('dialog', { answer: 'dismiss' }),
    page('- button "Ask"', ...said('Jo false')),
  ]),
  'waits for an element to go': flow('late', [
    action('click', button('Go')),
    action('wait', { selector: '#spinner', gone: true }),
    page('- button "Go"', ...said('ready')),
  ]),
  'touches the screen of a phone': flow(
    'phone',
    [
      action('tap', button('Pad')),
      action('swipe', { ...button('Pad'), dx: -100 }),
      action('pinch', { ...button('Pad'), scale: 3 }),
      action('long_press', button('Pad')),
      page('- button "Pad"', ...said('tap at width 390', 'swipe -100', 'pinch 3', 'long press')),
    ],
    {},
    { phone: true },
  ),
  "gives the page the fixture's clock": flow(
    'clock',
    [page(...said('2001-09-09T01:46:40.000Z en-US 127.0.0.1:${retake.port}'))],
    { clock: 'frozen', clock_start_unix: 1_000_000_000 },
  ),
};

describe('a browser flow', function () {
  this.timeout(300_000);
  let report: JsonReport;
  const fileOf = (name: string) => `${name.replace(/\W+/g, '-')}.session.json`;

  before(async function () {
    needsBrowser(this);
    const fixtures = Object.entries(FLOWS).map(([name, text]) => [fileOf(name), text] as const);
    report = await retakeJson(siteProject({ ...PAGES, ...Object.fromEntries(fixtures) }), ['run', '-j1']);
  });

  for (const name of Object.keys(FLOWS))
    it(name, () => {
      const { verdict, reason, diff } = resultFor(report, fileOf(name));
      assert.equal(verdict, 'passed', `${reason}\n${diff}`);
    });
});
