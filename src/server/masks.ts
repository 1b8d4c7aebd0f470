import { join } from 'node:path';
import type { CodeAction, WorkspaceEdit } from 'vscode-languageserver/node';
import { excerpt } from '../base/display';
import { startOf, type Range } from '../base/source';
import { SHORT_BUDGET_MS, unlessOutOfTime } from '../compare/budget';
import { masksForResult } from '../compare/mask-advice';
import { findSlowMasks, maskedRanges } from '../compare/masked-ranges';
import { hasPictures, type Result } from '../compare/result';
import { currentFixture } from '../engine/current';
import { formatFor, readFixture } from '../formats/formats';
import { addToList } from '../json/add-to-list';
import { parseJson } from '../json/document';
import { entryOf, spellMasks } from '../model/mask-schema';
import type { Mask } from '../model/schema';
import { CONFIG_NAME } from '../project/config';
import type { Project } from '../project/project';
import { rulesFor } from '../project/rules';
import { uriOf } from './buffers';
import type { Context } from './context';
import { editingFix, editOf } from './fixes';
import { isAbout, wantsMask } from './offers';

const BUDGET_MS = 4 * SHORT_BUDGET_MS;
/** More fixtures than an editor shows at once. */
const MAX_REMEMBERED = 16;

/** The editor asks for actions whenever the cursor moves. */
const masksByResult = new WeakMap<Result, Mask[]>();

/** Quick fixes that mask what varies, where the result's messages are. */
export function maskActions(context: Context, path: string, range: Range): CodeAction[] {
  const { results, workspace } = context;
  const result = results.get(path)?.current;
  if (!result?.evidence || (result.verdict !== 'unstable' && result.verdict !== 'changed')) return [];
  // Where requests vary too, or a picture differs, masks alone would settle nothing.
  if (result.varying || hasPictures(result) || !isAbout(result, range)) return [];
  // Read afresh, since an edit at the offsets of an older text would damage the file.
  const current = currentFixture(path, result.evidence, workspace.freshProjects());
  if (current.stale || !current.setting.driver.can.takesAdditions) return [];

  const masks = masksByResult.get(result) ?? masksForResult(current.fixture, result.evidence);
  masksByResult.set(result, masks);
  if (masks.length === 0) return [];
  const { project } = current.setting;
  const what = `${masks.length > 1 ? 'masks' : 'mask'} ${excerpt(spellMasks(masks).slice(1, -1))}`;
  const { fixture } = current;
  const { inline } = formatFor(fixture.source);
  const inFixture =
    inline &&
    editingFix(context, path, {
      title: `Add the ${what} to this fixture`,
      isPreferred: wantsMask(result) && !result.wantsClock,
      edit: editOf(fixture.source, inline.addMasks(fixture, masks)),
    });
  return [
    ...(inFixture ? [inFixture] : []),
    editingFix(context, path, {
      title: `Add the ${what} to ${project.configSource ? '' : 'a new '}${CONFIG_NAME}`,
      edit: configEdit(project, masks),
      others: [join(project.root, CONFIG_NAME)],
    }),
  ];
}

function configEdit({ root, configSource }: Project, masks: readonly Mask[]): WorkspaceEdit {
  const json = configSource && parseJson(configSource);
  if (json?.ok) return editOf(json.value.source, addToList(json.value, [], 'masks', masks.map(entryOf)));
  const file = join(root, CONFIG_NAME);
  const [uri, { start }] = [uriOf(file), startOf(file).range];
  const edits = [{ range: { start, end: start }, newText: `{\n  "masks": ${spellMasks(masks)}\n}\n` }];
  return {
    documentChanges: [
      { kind: 'create', uri },
      { textDocument: { uri, version: null }, edits },
    ],
  };
}

export function registerMaskedRanges({ channel, workspace }: Context): void {
  // The editor asks again whenever any result changes, and a slow mask costs its budget each time.
  const known = new Map<string, { text: string; masks: string; ranges: Range[] }>();
  channel.answer('retake/maskedRanges', ({ path }) => {
    if (!workspace.isFixture(path)) return [];
    const [source, setting] = [workspace.projects.read(path), workspace.projects.settingOf(path)];
    const parsed = readFixture(source);
    if (!parsed.ok || !setting.ok) return [];
    const fixture = parsed.value;
    const { masks } = rulesFor(fixture, setting.value);
    if (masks.length === 0) return [];
    const asked = { text: fixture.source.text, masks: JSON.stringify(masks) };
    const last = known.get(path);
    if (last?.text === asked.text && last.masks === asked.masks) return last.ranges;

    const slow = findSlowMasks(fixture, masks);
    const usable = masks.filter((mask) => !slow.includes(mask));
    const ranges =
      unlessOutOfTime(BUDGET_MS, () =>
        maskedRanges(fixture, usable, formatFor(fixture.source).offsetFinder(fixture.source)),
      ) ?? [];
    if (known.size >= MAX_REMEMBERED) known.clear();
    known.set(path, { ...asked, ranges });
    return ranges;
  });
}
