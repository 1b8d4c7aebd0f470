import { excerpt } from '../base/display';
import { groupBy } from '../base/group-by';
import type { Fixture, StepCommand } from '../model/fixture';
import { recordedRun, textsOfRun } from '../model/run';
import { describePeer } from '../model/traffic';
import { secretsInCommand } from './command';
import type { Finding, Findings } from './findings';
import { likelihoodOf } from './names';
import { Redactor, type Secret } from './redactor';
import { SHORTEST_SOUGHT } from './spellings';

const MOST_LISTED = 12;

/** What a recording took for credentials: by name and place, and never by value. */
export function describeFindings(found: ReadonlyMap<Secret, Finding>, configName: string): string[] {
  const byField = groupBy(found, ([, { peer, field }]) => JSON.stringify([peer, field.kind, field.name]));
  const listed = Array.from(byField.values(), ([first]) => first);
  if (listed.length === 0) return [];
  const places = listed
    .slice(0, MOST_LISTED)
    .map(([{ name }, finding]) => `${placeOf(finding)}, as \${secret.${name}}`);
  if (listed.length > MOST_LISTED) places.push(`${listed.length - MOST_LISTED} more`);
  const named = listed.find(([, { byShape }]) => !byShape)?.[1];
  const remedies = [
    named && `add "!${excerpt(named.field.name)}" to the "credentials" of ${describePeer(named.peer)}`,
    listed.some(([, { byShape }]) => byShape) && 'add a pattern for a made-up token to "allowCredentials"',
  ].filter(Boolean);
  const isUncompared = listed.some(([{ own, compared }]) => own && !compared);
  const sentEarlier = listed.filter(([{ own }, { issued }]) => own && issued);
  return [
    `taken for credentials, and not stored: ${places.join('; ')}. ${isUncompared ? "Requests may hold any value for the program's own. " : ''}If one is no secret, ${remedies.join(', or ')} in ${configName}, and record again.`,
    ...sentEarlier.map(
      ([, finding]) =>
        `the program sent the value of ${placeOf(finding)} earlier, where a replay may not know it for a credential. Add the name of that earlier field to the "credentials" of ${describePeer(finding.peer)}, and record again.`,
    ),
  ];
}

/** What a replay of a format 1 fixture hid without being able to compare it. */
export function describeUnchecked(fixture: Fixture, { format, all }: Findings): string[] {
  if (format > 1 || all.size === 0) return [];
  const outputs = textsOfRun(recordedRun(fixture));
  const names = [...all]
    .filter(([{ name }, { field }]) => {
      const isOrdinary =
        field.kind === 'query key' && likelihoodOf(field.name, field.value, 'parameter') === 'ordinary';
      return isOrdinary || outputs.some((text) => text.includes(`\${secret.${name}}`));
    })
    .map(([{ name }]) => `\${secret.${name}}`);
  if (names.length === 0) return [];
  return [
    `the value of ${[...new Set(names)].join(' and ')} was not checked: in format 1 it stands for whatever the program sends as a credential. Record the fixture again to have it checked.`,
  ];
}

/** What the command calls a secret, and is stored all the same: the program may depend on its exact value. */
export function describeStoredSecrets(stored: StepCommand, configName: string): string[] {
  const names = secretsInCommand(stored).map(({ name }) => `"${excerpt(name)}"`);
  if (names.length === 0) return [];
  return [
    `the command's value for ${[...new Set(names)].join(' and ')} is stored as it was typed. If it is a secret, delete the fixture, put the value in a variable, list that under "secrets" in ${configName}, and record anew.`,
  ];
}

/** A program may print a secret shortened or in base64, where no placeholder can stand for it. */
export function describeParts(outputs: readonly string[], redactor: Redactor): string[] {
  const output = outputs.join('\n');
  const parts = new Redactor();
  for (const secret of redactor.secrets()) {
    const { value } = secret;
    const ends = [
      value.slice(0, SHORTEST_SOUGHT),
      value.slice(-SHORTEST_SOUGHT),
      value.slice(0, 2 * SHORTEST_SOUGHT),
    ];
    const telling = ends.filter((end) => end.length > SHORTEST_SOUGHT || /\d|[a-z][A-Z]/.test(end));
    if (value.length > SHORTEST_SOUGHT)
      parts.seek(secret, [...telling, Buffer.from(value).toString('base64').replace(/.{4}$/, '')]);
  }
  return [...new Set(parts.find(output).map(({ item }) => item))].map(
    ({ name, own }) =>
      `the output seems to hold \${secret.${name}} shortened or in base64, and that is stored. ${own ? 'Keep it out of the output, and record again.' : "Bless the fixture before you share it, which puts the stand-in's text there. If it cannot be blessed, delete it, and keep the value out of the output."}`,
  );
}

function placeOf({ field: { kind, name, header }, byShape, issued, call }: Finding): string {
  const part =
    kind === 'header' && header !== undefined ? `the ${name} in the header "${header}"` : undefined;
  const what = part ?? (byShape ? `the ${name}` : `the ${kind} "${name}"`);
  return `${excerpt(what)} ${issued ? 'in the answer to' : 'of'} ${excerpt(call())}`;
}
