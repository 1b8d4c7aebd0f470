import assert from 'node:assert/strict';
import { printValue } from '../../../src/base/values';
import { schemaOfProtos } from '../../../src/peers/grpc/proto-files';
import { TestProject, type Files } from '../../support/project';

const proto = (...lines: string[]) => ['syntax = "proto3";', ...lines].join('\n');
const SERVICE = proto(
  'package a.b;',
  'import "shared/m.proto";',
  'service S { rpc Do(c.M) returns (.a.c.M); }',
);
const SHARED = proto('package a.c;', 'message M { int32 one = 1; }');

function load(project: TestProject) {
  const importPaths = [project.path('first'), project.path('second')];
  return schemaOfProtos({ root: project.root, files: [project.path('s.proto')], importPaths });
}

function emptyRequest(project: TestProject): string {
  return printValue(load(project).method('/a.b.S/Do')?.request.payloadOf(Buffer.alloc(0)));
}

describe('the protos of a peer', () => {
  it('are read once, and again when an imported file changes or another takes its place', () => {
    const project = TestProject.create({ 's.proto': SERVICE, 'second/shared/m.proto': SHARED });
    assert.equal(load(project), load(project));
    assert.equal(emptyRequest(project), '{"one":0}');
    project.replace('second/shared/m.proto', 'one', 'second');
    assert.equal(emptyRequest(project), '{"second":0}');
    project.write({ 'first/shared/m.proto': SHARED.replace('one', 'first') });
    assert.equal(emptyRequest(project), '{"first":0}');
  });

  it('do without an import that only options need', () => {
    const annotated = SERVICE.replace(
      'service S {',
      'import "api/http.proto"; service S { option (api.host) = { name: "x" };',
    );
    assert.equal(
      emptyRequest(TestProject.create({ 's.proto': annotated, 'shared/m.proto': SHARED })),
      '{"one":0}',
    );
  });

  const FAULTS: [Files, string][] = [
    [{}, 'cannot read "s.proto": it does not exist. Correct "protos".'],
    [
      { 's.proto': proto('', 'message M { int32 a 1; }') },
      "s.proto:3: illegal token '1', '=' expected. Correct the file.",
    ],
    [
      { 's.proto': proto('// Lost', 'message M { Lost a = 1; }') },
      's.proto:3: the type "Lost" is not defined. Correct the name, or import its file.',
    ],
    [
      { 's.proto': SERVICE },
      's.proto:4: the type "c.M" is not defined, and the import "shared/m.proto" was not found. Add its folder to "importPaths" under "protos".',
    ],
    [{ 's.proto': proto('import "s.proto";') }, 's.proto imports itself in a circle. Remove an import.'],
    [
      { 's.proto': proto('import "t.proto";', 'message M {}'), 't.proto': proto('message M {}') },
      's.proto: "M" is also defined in t.proto. Keep one of them in "protos".',
    ],
  ];
  for (const [files, message] of FAULTS)
    it(`fail with: ${message}`, () => assert.throws(() => load(TestProject.create(files)), { message }));
});
