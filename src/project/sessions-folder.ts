import path from 'node:path';

/** Where Loop's format keeps the fixtures of a package. */
export const SESSIONS_FOLDER = 'testdata/sessions';

/** The folder whose testdata/sessions holds `fixture`. */
export function packageOfFixture(fixture: string): string | undefined {
  const at = fixture.lastIndexOf(path.normalize(`/${SESSIONS_FOLDER}/`));
  return at === -1 ? undefined : fixture.slice(0, at);
}
