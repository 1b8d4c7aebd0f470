const moduleOf = (name: string) => `require(${JSON.stringify(require.resolve(name))})`;

/** Streams answers, and runs each tool that the model asks for. */
export const AGENT = `
const { Anthropic } = ${moduleOf('@anthropic-ai/sdk')};
const client = new Anthropic({ baseURL: process.env.URL, apiKey: 'hush-made-up-key' });
(async () => {
  const messages = [{ role: 'user', content: process.argv[2] }];
  for (;;) {
    const stream = client.messages.stream({ model: 'some-model', max_tokens: 64, messages });
    const { content, usage } = await stream.on('text', (text) => process.stdout.write(text)).finalMessage();
    const call = content.find(({ type }) => type === 'tool_use');
    console.log(' [' + content.map(({ type }) => type) + ' ' + usage.output_tokens + ']');
    if (!call) return;
    const result = { type: 'tool_result', tool_use_id: call.id, content: String(call.input.a + call.input.b) };
    messages.push({ role: 'assistant', content }, { role: 'user', content: [result] });
  }
})().catch((error) => { console.error(error.message); process.exit(1); });
`;

export const LIVE = `
const { GoogleGenAI } = ${moduleOf('@google/genai')};
if (!process.env.GOOGLE_GEMINI_BASE_URL) throw new Error('no address was given');
(async () => {
  const session = await new GoogleGenAI({ apiKey: 'hush-made-up-key' }).live.connect({
    model: 'some-model',
    config: { responseModalities: ['TEXT'] },
    callbacks: {
      onmessage({ serverContent }) {
        for (const { text } of serverContent?.modelTurn?.parts ?? []) console.log(text);
        if (serverContent?.turnComplete) session.close();
      },
    },
  });
  session.sendClientContent({ turns: process.argv[2] });
})();
`;

export const LIVE_ENV = { GOOGLE_GEMINI_BASE_URL: 'http://${peer.api.address}' };
