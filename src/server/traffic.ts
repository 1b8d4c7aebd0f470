import path from 'node:path';
import { findNodeAtLocation, modify, type Edit } from 'jsonc-parser';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { CodeActionKind, type CodeAction, type Range } from 'vscode-languageserver/node';
import { excerpt } from '../base/display';
import { readFixture } from '../formats/formats';
import { addToList } from '../json/add-to-list';
import { parseJson, type JsonDocument } from '../json/document';
import { entryOf, spellMasks } from '../model/mask-schema';
import { PROXY } from '../model/traffic';
import { faultOffers } from '../peers/http/insert-fault';
import { CONFIG_NAME } from '../project/config';
import { hasPeers } from '../project/proxy-config';
import { uriOf } from './buffers';
import type { Context } from './context';
import { editingFix, editOf } from './fixes';
import { isAbout } from './offers';

/** For requests with fields that differ in each run. One fix covers those, and any output that varies too. */
export function ignoreActions(context: Context, file: string, at: Range): CodeAction[] {
  const result = context.results.get(file)?.current;
  if (!result?.varying || !isAbout(result, at)) return [];
  // Read afresh, since an edit at the offsets of an older text would damage the file.
  const project = context.workspace.freshProjects().projectOf(path.dirname(file));
  const source = project.ok ? project.value.configSource : undefined;
  const config = source && parseJson(source);
  if (!source || !config?.ok) return [];
  const { ignore, masks } = result.varying;
  const edits = [
    ...Object.entries(ignore).flatMap(([peer, entries]) =>
      peer === PROXY
        ? ignoreInProxy(config.value, entries)
        : addToList(config.value, ['peers', peer], 'ignore', entries),
    ),
    ...(masks.length > 0 ? addToList(config.value, [], 'masks', masks.map(entryOf)) : []),
  ];
  const fields = Object.values(ignore)
    .flat()
    .map((entry) => JSON.stringify(entry))
    .join(', ');
  const parts = [
    ...(fields ? [`${excerpt(fields)} to "ignore"`] : []),
    ...(masks.length > 0 ? [`${excerpt(spellMasks(masks).slice(1, -1))} to "masks"`] : []),
  ];
  if (parts.length === 0) return [];
  const title = `Add ${parts.join(' and ')} in ${CONFIG_NAME}`;
  return [
    editingFix(context, file, {
      title,
      isPreferred: true,
      edit: editOf(source, edits),
      others: [source.path],
    }),
  ];
}

/** The config's `proxy` may be an object of rules, a flag, or absent. */
function ignoreInProxy(config: JsonDocument, ignore: readonly string[]): Edit[] {
  const node = findNodeAtLocation(config.tree, ['proxy']);
  return node?.type === 'object'
    ? addToList(config, ['proxy'], 'ignore', ignore)
    : modify(config.source.text, ['proxy'], { ignore }, {});
}

/** Faults to insert at any HTTP exchange. */
export function trafficActions({ workspace }: Context, file: string, at: Range): CodeAction[] {
  const [source, setting] = [workspace.projects.read(file), workspace.projects.settingOf(file)];
  if (!source.ok || !setting.ok) return [];
  const fixture = readFixture(source.value);
  if (!fixture.ok || !hasPeers(fixture.value, setting.value.project.config)) return [];
  const offset = TextDocument.create(uriOf(file), '', 0, source.value.text).offsetAt(at.start);
  return faultOffers(fixture.value, offset).map(({ title, edits }) => ({
    title,
    kind: CodeActionKind.RefactorRewrite,
    edit: editOf(source.value, edits),
  }));
}
