#!/usr/bin/env node
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const FILE = process.env.NOTES_FILE ?? 'notes.txt';

const HELP = `Usage: notes COMMAND

Keep a list of notes in ${FILE}.

Commands:
  add TEXT   Add a note
  list       Show every note
  done N     Remove note number N, after asking
  export     Write the notes to notes.md
  help       Show this text`;

class UsageError extends Error {}

function load() {
  return existsSync(FILE) ? readFileSync(FILE, 'utf8').split('\n').filter(Boolean) : [];
}

function save(notes) {
  writeFileSync(FILE, notes.map((note) => `${note}\n`).join(''));
}

async function confirm(question) {
  process.stdout.write(`${question} (y/n): `);
  for await (const answer of createInterface({ input: process.stdin })) return answer.trim() === 'y';
  return false;
}

const commands = {
  add(...words) {
    if (words.length === 0) throw new UsageError('add needs the text of a note');
    const notes = [...load(), words.join(' ')];
    save(notes);
    console.log(`Saved note ${notes.length}.`);
  },
  list() {
    const notes = load();
    console.log(notes.map((note, index) => `${index + 1}. ${note}`).join('\n') || 'No notes yet.');
  },
  async done(number) {
    const notes = load();
    const note = notes[Number(number) - 1];
    if (note === undefined) throw new UsageError(`there is no note ${number}`);
    const agreed = await confirm(`Remove "${note}"?`);
    if (agreed) save(notes.toSpliced(Number(number) - 1, 1));
    console.log(agreed ? 'Removed.' : 'Kept.');
  },
  export() {
    const started = Date.now();
    const notes = load();
    writeFileSync('notes.md', `# Notes\n\n${notes.map((note) => `- ${note}\n`).join('')}`);
    console.log(`Wrote ${notes.length} notes to notes.md in ${Date.now() - started}ms.`);
  },
  help() {
    console.log(HELP);
  },
};

const [name = 'help', ...args] = process.argv.slice(2);
try {
  if (!Object.hasOwn(commands, name)) throw new UsageError(`unknown command "${name}"`);
  await commands[name](...args);
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(`notes: ${error.message}`);
  process.exitCode = 2;
}
