// Writes the library's types to dist/types: those of its entry points, and of the files that they name.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
const options = {
  ...ts.parseJsonConfigFileContent(config, ts.sys, '.').options,
  noEmit: false,
  noCheck: true,
  declaration: true,
  emitDeclarationOnly: true,
  rootDir: 'src',
  outDir: 'dist/types',
};
const files = new Set(['src/api/index.ts', 'src/pi/index.ts'].map((file) => path.resolve(file)));
const program = ts.createProgram([...files], options);

rmSync(options.outDir, { recursive: true, force: true });
for (const file of files) {
  const { diagnostics } = program.emit(program.getSourceFile(file), (target, text) => {
    mkdirSync(path.dirname(target), { recursive: true });
    writeFileSync(target, text);
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (fileName.startsWith('.'))
        files.add(ts.resolveModuleName(fileName, file, options, ts.sys).resolvedModule.resolvedFileName);
      else if (!fileName.startsWith('node:'))
        throw new Error(
          `the library's types reach "${fileName}" through ${file}. Keep public types in files of their own.`,
        );
    }
  });
  if (diagnostics.length > 0)
    throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
}
