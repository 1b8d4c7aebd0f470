import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { format, resolveConfig } from 'prettier';
import { REPOSITORY } from '../support/project';
import { deriveSchemas } from './derive';

async function generate(): Promise<void> {
  for (const { file, schema, faults } of deriveSchemas()) {
    const filepath = path.join(REPOSITORY, file);
    const options = { ...(await resolveConfig(filepath)), filepath };
    writeFileSync(filepath, await format(JSON.stringify(schema), options));
    for (const fault of faults) console.error(`${fault}. Correct test/schemas/*descriptions.ts.`);
    if (faults.length > 0) process.exitCode = 1;
  }
}

void generate();
