import * as vscode from 'vscode';
import { groupBy } from '../base/group-by';
import type { ChangeGroup, Changes, Choice, PendingHunk } from '../server/protocol';
import { toRange } from './messages';
import { nameOf } from './notices';

/** A row of the Changes view. It is also the argument of that row's commands. */
export interface Row extends Choice {
  item: vscode.TreeItem;
  children: Row[];
  parent?: Row;
  /** Where the row's first change stands. */
  location: vscode.Location;
}

type Place = Pick<PendingHunk, 'path' | 'range'>;

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** A row's context value, by which package.json gives it buttons. */
const KINDS = { errored: 'errored', amend: 'amendable', recordAgain: 'diverged', locked: 'locked' } as const;
type Kind = 'changed' | (typeof KINDS)[keyof typeof KINDS];
const ICONS: Record<Kind, string> = {
  changed: 'diff',
  errored: 'warning',
  amendable: 'error',
  diverged: 'error',
  locked: 'lock',
};

/** Errors, which may hide changes; groups, each with its fixtures and their hunks; then the other failures. */
export function rowsOf({ groups, causes }: Changes): Row[] {
  const errors = causes.filter(({ kind }) => kind === 'errored');
  const others = causes.filter(({ kind }) => kind !== 'errored');
  return [...errors.flatMap(causeRow), ...groups.flatMap(groupRow), ...others.flatMap(causeRow)];
}

function causeRow({ reason, places, kind = 'recordAgain' }: Changes['causes'][number]): Row[] {
  const children = places.map((place) =>
    fixtureRow(`${reason} ${place.path}`, KINDS[kind], place, { paths: [place.path] }, []),
  );
  return parentRow(reason, reason, KINDS[kind], children, { paths: places.map(({ path }) => path) }, reason);
}

export function leavesOf(rows: readonly Row[]): Row[] {
  return rows.flatMap((row) => (row.children.length > 0 ? leavesOf(row.children) : row));
}

function groupRow({ id, title, example, hunks }: ChangeGroup): Row[] {
  const selection = { groups: [id] };
  const byPath = groupBy(hunks, (hunk) => hunk.path);
  const children = Array.from(byPath, ([path, own]) => {
    const hunkRows = own.length === 1 ? [] : own.map((hunk) => hunkRow(id, hunk));
    return fixtureRow(`${id} ${path}`, 'changed', own[0], { paths: [path], selection }, hunkRows);
  });
  return parentRow(
    id,
    title,
    'changed',
    children,
    { paths: [...byPath.keys()], selection },
    `${title}\n${example}`,
  );
}

function parentRow(
  id: string,
  title: string,
  kind: Kind,
  children: Row[],
  choice: Choice,
  tooltip: string,
): Row[] {
  const [first] = children;
  if (!first) return [];
  const item = new vscode.TreeItem(title, vscode.TreeItemCollapsibleState.Collapsed);
  const colour = kind === 'changed' ? undefined : new vscode.ThemeColor('testing.iconFailed');
  Object.assign(item, {
    id,
    iconPath: new vscode.ThemeIcon(ICONS[kind], colour),
    tooltip,
    contextValue: kind,
  });
  return [withParentSet({ ...choice, item, children, location: first.location })];
}

function fixtureRow(id: string, kind: Kind, place: Place, choice: Choice, children: Row[]): Row {
  const row = leafRow(id, kind, place, choice);
  const name = nameOf(place.path);
  const cut = name.lastIndexOf('/');
  row.item.label = name.slice(cut + 1);
  row.item.description = [
    children.length > 0 && counted(children.length, 'hunk'),
    name.slice(0, Math.max(cut, 0)),
  ]
    .filter(Boolean)
    .join(', ');
  row.item.tooltip = name;
  if (children.length > 0) row.item.collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
  return withParentSet({ ...row, children });
}

function hunkRow(id: string, hunk: PendingHunk): Row {
  const { path, step, channel, line, range, text } = hunk;
  const row = leafRow(`${id} ${path} ${step ?? 0} ${channel} ${line}`, 'changed', hunk, {
    paths: [path],
    selection: { groups: [id], only: { step, channel, line } },
  });
  Object.assign(row.item, { label: `Line ${range.start.line + 1}`, description: text });
  return row;
}

function leafRow(id: string, kind: string, { path, range }: Place, choice: Choice): Row {
  const { start } = toRange(range);
  const location = new vscode.Location(vscode.Uri.file(path), new vscode.Range(start, start));
  const item = new vscode.TreeItem('');
  const command = {
    title: 'Open',
    command: 'vscode.open',
    arguments: [location.uri, { selection: location.range }],
  };
  Object.assign(item, { id, contextValue: kind, command });
  return { ...choice, item, children: [], location };
}

function withParentSet(row: Row): Row {
  for (const child of row.children) child.parent = row;
  return row;
}
