import { commandLine } from '../base/display';
import type { Ask } from '../engine/amend';
import { describeOrigins, introduce } from '../engine/amend-preview';
import type { Person } from '../engine/record/person';
import type { Answer, Question } from '../model/new-call';
import { readSource } from '../os/disk';

/** The answers that the command line gives. */
export interface GivenAnswers {
  /** Ids of options. */
  use?: string[];
  /** Each is a call's name, "=" and a response. */
  response?: string[];
}

/** Answers the questions about new calls from the flags, or else has the person answer. */
export class Questions {
  private readonly unused: Set<string>;

  constructor(
    private readonly given: GivenAnswers,
    private readonly person: Person,
  ) {
    this.unused = new Set([...(given.use ?? []), ...(given.response ?? [])]);
  }

  readonly ask: Ask = async (question, paths) => {
    const { person } = this;
    const flagged = question.problem === undefined ? this.fromFlags(question) : undefined;
    if (flagged) return flagged;
    const { call, options, draft } = question;
    const nameOf = (path: string) => person.nameOf(path);
    const { title, why } = introduce(question, paths, nameOf);
    person.say(title);
    person.say(why);
    for (const [index, { id, summary, origins }] of options.entries()) {
      person.say(`  ${person.attends ? index + 1 : id}  ${describeOrigins(origins, nameOf)}`);
      person.say(`     ${summary}`);
    }
    if (person.attends) return this.fromPerson(question);
    const own = commandLine(['--response', `${call}=${draft}`]);
    person.say(
      options.length > 0
        ? `To choose one, pass --use with its id. To give another, complete and pass: ${own}`
        : `To give one, complete and pass: ${own}`,
    );
    return undefined;
  };

  /** A flag that answered nothing is probably mistyped. */
  sayUnused(): void {
    for (const flag of this.unused) this.person.say(`No new call needed "${flag}".`);
  }

  private fromFlags({ call, options }: Question): Answer | undefined {
    const option = this.given.use?.find((id) => options.some((each) => each.id === id));
    const response = this.given.response?.find(
      (each) => /^=\s*[[{@]/.test(each.replace(call, '')) && each.startsWith(call),
    );
    this.unused.delete(option ?? response ?? '');
    if (option !== undefined) return { option };
    return response === undefined ? undefined : this.responseIn(response.slice(call.length + 1));
  }

  private async fromPerson({ options, draft }: Question): Promise<Answer | undefined> {
    const { person } = this;
    for (;;) {
      const typed = await (options.length > 0
        ? person.ask('Which one? Type its number, a response as JSON, or nothing to skip: ')
        : person.ask('Complete the response, type @FILE, or clear the line to skip: ', draft));
      const text = typed?.trim() ?? '';
      if (text === '') return undefined;
      const option = options[Number(text) - 1]?.id;
      if (option !== undefined) return { option };
      const response = /^[[{@]/.test(text) ? this.responseIn(text) : undefined;
      if (response) return response;
    }
  }

  /** "@" starts the name of a file that holds it. */
  private responseIn(text: string): Answer | undefined {
    if (!text.startsWith('@')) return { response: text };
    const source = readSource(text.slice(1));
    if (source.ok) return { response: source.value.text };
    this.person.say(`${text.slice(1)}: ${source.problems[0].message}`);
    return undefined;
  }
}
