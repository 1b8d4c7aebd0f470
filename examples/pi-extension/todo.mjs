// A Pi extension that keeps a list of things to do. Try it with `pi -e ./todo.mjs`.
const ACTIONS = ['add', 'done', 'clear'];

export default function todo(pi) {
  let items = [];

  function show({ ui }) {
    const isEmpty = items.length === 0;
    ui.setStatus('todo', isEmpty ? undefined : `${items.length} to do`);
    ui.setWidget('todo', isEmpty ? undefined : items.map((item) => `[ ] ${item}`));
  }

  pi.registerCommand('todo', {
    description: 'Add to the list, finish an item, or clear the list',
    getArgumentCompletions: (prefix) =>
      ACTIONS.filter((action) => action.startsWith(prefix)).map((value) => ({ value, label: value })),
    async handler(args, context) {
      const { ui } = context;
      const [action, ...words] = args.split(' ');
      if (action === 'add') {
        items.push(words.join(' '));
        ui.notify(`Added ${items.at(-1)}`);
      } else if (action === 'done') {
        const finished = await ui.select('Which is done?', items);
        items = items.filter((item) => item !== finished);
      } else if (action === 'clear') {
        if (await ui.confirm('Clear the list?', 'This cannot be undone.')) items = [];
      } else {
        ui.notify(`Say ${ACTIONS.join(', ')}`, 'error');
      }
      show(context);
    },
  });

  pi.registerTool({
    name: 'add_todo',
    label: 'Add to the list',
    description: "Add an item to the user's list of things to do",
    parameters: { type: 'object', properties: { item: { type: 'string' } }, required: ['item'] },
    async execute(_id, { item }, _signal, _onUpdate, context) {
      if (items.includes(item)) throw new Error(`"${item}" is on the list already`);
      items.push(item);
      show(context);
      return { content: [{ type: 'text', text: `The list has ${items.length}` }], details: { items } };
    },
  });

  pi.on('before_agent_start', ({ systemPrompt }) =>
    items.length === 0 ? undefined : { systemPrompt: `${systemPrompt}\nStill to do: ${items.join(', ')}` },
  );

  pi.on('session_start', () => {
    items = [];
  });
}
