import assert from 'node:assert/strict';
import type { FlowAction, FlowOptions } from '../../src/api/index';
import { library } from '../support/built-library';
import { button, needsBrowser, outline, pages, SITE, siteProject } from '../support/flows';
import { failureOf } from './session/support';

const { launchFlow } = library;

describe('a flow of the library', () => {
  it('is refused for options that cannot work', async () => {
    const [args, browser] = [['true'], { url: `${SITE}/` }];
    const cases: [unknown, RegExp][] = [
      [undefined, /give it an object/],
      [{ args }, /either "browser" or "desktop"/],
      [{ args, browser, desktop: true }, /either "browser" or "desktop"/],
      [{ args, browser: { url: 'https://site.test/' } }, /"browser.url" must be the address of the server/],
      [{ args, desktop: { width: 5 } }, /"desktop.width" must be at least 100/],
      [{ args, browser, terminal: true }, /"terminal" is not a known key/],
      [{ args, browser, signal: AbortSignal.abort(new Error('enough')) }, /^enough$/],
    ];
    for (const [options, says] of cases)
      assert.match(await failureOf(launchFlow(options as FlowOptions)), says);
  });

  it('keeps the order of its calls, answers a dialog, and can be saved under a second name', async function () {
    needsBrowser(this);
    const project = siteProject(pages({ a: `<button onclick="say(prompt('Who?'))">Ask</button>` }));
    await using flow = await launchFlow({ args: ['site'], cwd: project.root, browser: { url: `${SITE}/a` } });
    const refused = (action: object) => failureOf(flow.act(action as FlowAction));
    assert.match(await refused({ do: 'click', rol: 'button' }), /^act: "rol" is not a known key/);
    assert.match(await refused({ do: 'click' }), /^act: "click" needs a target/);
    const [asked, answered] = await Promise.all([
      flow.act({ do: 'click', ...button('Ask') }),
      flow.act({ do: 'dialog', answer: 'accept', value: 'Ada' }),
    ]);
    assert.deepEqual(asked, { page: '- prompt "Who?"\n' });
    assert.equal(answered.page, '- button "Ask"\n- paragraph: Ada\n');

    assert.match(await failureOf(flow.save('retake.jsonc')), /exists already/);
    await flow.save('a.session.json');
    assert.match(project.read('a.session.json'), /"do": "click".*prompt.*"do": "dialog".*paragraph: Ada/s);
    assert.match(await failureOf(flow.look()), /^look: it is too late, since the flow has ended\.$/);
  });

  it('stores no password, wherever it is typed, and ends with a page after a failed action', async function () {
    needsBrowser(this);
    const project = siteProject(
      pages({
        a: `<iframe srcdoc="<input type=password>"></iframe>
          <input aria-label="Shown" autocomplete="current-password">
          <input aria-label="Key" type="password" onkeydown="event.key === 'Enter' && say('sent')">
          <button onclick="prompt('Your password:')">Unlock</button>`,
      }),
    );
    await using flow = await launchFlow({ args: ['site'], cwd: project.root, browser: { url: `${SITE}/a` } });
    await flow.act({ do: 'press', key: 'Tab' });
    await flow.act({ do: 'type', value: 'hunter-framed' });
    await flow.act({ do: 'fill', label: 'Shown', value: 'hunter-shown' });
    await flow.act({ do: 'click', role: 'button', name: 'Unlock' });
    await flow.act({ do: 'dialog', answer: 'accept', value: 'hunter-prompted' });
    await flow.act({ do: 'type', label: 'Key', value: 'hunter-entered\n' });
    await flow.act({ do: 'press', key: 'Escape' });
    assert.match(await failureOf(flow.act({ do: 'press', key: 'h' })), /a character of a password/);
    await flow.save('a.session.json', { onWarning: () => undefined });

    const saved = project.read('a.session.json');
    assert.doesNotMatch(saved, /hunter/);
    assert.deepEqual(outline(saved).slice(-4), [
      { do: 'type', label: 'Key', value: '${secret.TYPED_4}\n' },
      '- paragraph: sent',
      { do: 'press', key: 'Escape' },
      '- paragraph: sent',
    ]);
  });
});
