// Asks each official SDK once for each argument, "DIALECT:whole" or "DIALECT:stream", and prints a line for each.
import console from 'node:console';
import process from 'node:process';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';

const { URL: baseURL } = process.env;
if (!baseURL?.startsWith('http://127.0.0.1:')) throw new Error('no peer was given');
const [apiKey, model] = ['hush-made-up-key', 'some-model'];
const messages = [{ role: 'user', content: 'hi' }];
const anthropic = new Anthropic({ baseURL, apiKey, maxRetries: 0 });
const openai = new OpenAI({ baseURL, apiKey, maxRetries: 0 });
const gemini = new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: baseURL } });

// Each gives the thinking, the text, the tool's name and input, and the output tokens. `seen` gets streamed text.
const dialects = {
  async anthropic(streams, seen, options) {
    const body = { model, max_tokens: 64, messages };
    const { content, usage } = await (streams
      ? anthropic.messages.stream(body, options).on('text', seen).finalMessage()
      : anthropic.messages.create(body, options));
    const [{ thinking }, { text }, { name, input }] = content;
    return [thinking, text, name, input, usage.output_tokens];
  },
  async chat(streams, seen, options) {
    const body = { model, messages };
    const { choices, usage } = await (streams
      ? openai.chat.completions.stream(body, options).on('content', seen).finalChatCompletion()
      : openai.chat.completions.create(body, options));
    const { reasoning_content, content, tool_calls } = choices[0].message;
    const { name, arguments: input } = tool_calls[0].function;
    return [reasoning_content, content, name, JSON.parse(input), usage.completion_tokens];
  },
  async responses(streams, seen, options) {
    const body = { model, input: 'hi' };
    const { output, usage } = await (streams
      ? openai.responses
          .stream(body, options)
          .on('response.output_text.delta', ({ delta }) => seen(delta))
          .finalResponse()
      : openai.responses.create(body, options));
    const [{ summary }, { content }, { name, arguments: input }] = output;
    return [summary[0].text, content[0].text, name, JSON.parse(input), usage.output_tokens];
  },
  async gemini(streams, seen) {
    const body = { model, contents: 'hi' };
    const parts = [];
    let last;
    for await (last of streams
      ? await gemini.models.generateContentStream(body)
      : [await gemini.models.generateContent(body)]) {
      parts.push(...last.candidates[0].content.parts);
      if (streams && !last.functionCalls) seen(last.text ?? '');
    }
    const [{ name, args }] = last.functionCalls;
    const thought = parts.find((part) => part.thought).text;
    return [thought, parts[1].text, name, args, last.usageMetadata.candidatesTokenCount];
  },
};

for (const step of process.argv.slice(2)) {
  const [dialect, form, retries] = step.split(':');
  let streamed = '';
  const seen = (text) => (streamed += text);
  const outcome = await dialects[dialect](form === 'stream', seen, { maxRetries: Number(retries ?? 0) }).then(
    (got) => ({ got }),
    ({ status, message, headers }) => ({ status, message, retryAfter: headers?.get('retry-after') }),
  );
  console.log(JSON.stringify({ ...outcome, streamed }));
}
