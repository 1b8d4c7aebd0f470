// Run these with `node --test`. They need `pi` on your PATH, and no key or network.
import assert from 'node:assert/strict';
import { after, before, beforeEach, describe, it } from 'node:test';
import { hold, text, toolCall } from 'retake';
import { startPi } from 'retake/pi';

describe('the todo extension', () => {
  // Pi takes seconds to start, so the cases share one, and each gets a new conversation.
  let pi;
  before(async () => {
    pi = await startPi({ extensions: [import.meta.resolve('./todo.mjs')] });
  });
  beforeEach(() => pi.send({ type: 'new_session' }));
  after(() => pi?.close());

  it('shows an item that the user adds', async () => {
    const { notifications, statuses, widgets } = await pi.command('todo add buy milk');
    assert.deepEqual(notifications, [{ message: 'Added buy milk', level: 'info' }]);
    assert.deepEqual(statuses, [{ key: 'todo', text: '1 to do' }]);
    assert.deepEqual(widgets[0].lines, ['[ ] buy milk']);
  });

  it('completes its actions', async () => {
    assert.deepEqual(await pi.completions('todo', 'd'), [{ value: 'done', label: 'done' }]);
  });

  it('asks which item is done', async () => {
    await pi.command('todo add milk');
    await pi.command('todo add eggs');
    const finishing = pi.command('todo done');
    const dialog = await pi.waitForDialog();
    await dialog.answer('milk');
    assert.deepEqual((await finishing).widgets[0].lines, ['[ ] eggs']);
  });

  it('keeps the list unless the user agrees to clear it', async () => {
    await pi.command('todo add milk');
    const clearing = pi.command('todo clear');
    const dialog = await pi.waitForDialog('Clear the list?');
    await dialog.answer(false);
    assert.equal((await clearing).statuses[0].text, '1 to do');
  });

  it('does not let the model add an item twice', async () => {
    assert.equal((await pi.tool('add_todo', { item: 'milk' })).text, 'The list has 1');
    assert.equal((await pi.tool('add_todo', { item: 'milk' })).isError, true);
  });

  it('reminds the model of the list', async () => {
    await pi.command('todo add milk');
    pi.setReply('model', [text('Buy the milk.')]);
    const { requests } = await pi.run('What now?');
    assert.match(requests[0].json.system[0].text, /Still to do: milk$/);
  });

  it('takes items from the user while the model works', async () => {
    const answer = hold(toolCall('add_todo', { item: 'eggs' }));
    pi.setReply('model', [answer, text('Noted.')]);
    await pi.prompt('Plan breakfast');
    await pi.waitForRequest();
    await pi.command('todo add milk');
    answer.release();
    await pi.waitForStatus('2 to do');
    await pi.idle();
    assert.deepEqual(pi.widgets.at(-1).lines, ['[ ] milk', '[ ] eggs']);
  });
});
