import * as vscode from 'vscode';
import type { StepRow } from '../server/protocol';
import { toRange } from './messages';
import { withoutIcons } from './notices';

const steps = new WeakSet<vscode.TestItem>();

export function isStep(item: vscode.TestItem): boolean {
  return steps.has(item);
}

/** The path of the fixture or folder that an item is, or is a step of. */
export function pathOfItem(item: vscode.TestItem): string {
  return (isStep(item) ? item.parent?.id : undefined) ?? item.id;
}

/** Gives a fixture's item these steps, and returns their items. It changes only what differs, so results stay. */
export function showSteps(
  controller: vscode.TestController,
  fixture: vscode.TestItem,
  rows: readonly StepRow[],
): vscode.TestItem[] {
  const wanted = new Set(rows.map(({ id }) => id));
  for (const [id] of [...fixture.children]) if (!wanted.has(id)) fixture.children.delete(id);
  return rows.map(({ id, label, range }, index) => {
    const existing = fixture.children.get(id);
    const item = existing ?? controller.createTestItem(id, withoutIcons(label), fixture.uri);
    item.range = toRange(range);
    item.sortText = String(index).padStart(6, '0');
    if (!existing) fixture.children.add(item);
    steps.add(item);
    return item;
  });
}
