import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { placeOfCommand, type Fixture } from '../../model/fixture';
import { formatOf } from '../../model/schema';
import { withAdditions } from '../../os/additions';
import { relativePath } from '../../os/disk';
import { withKeepableFolder } from '../../os/kept-folders';
import { describeEnding, succeeded, supervise } from '../../os/supervise';
import { placeholdersFor, secretsOf, secretsUsedBy } from '../../project/placeholders';
import { placeInConfig, type Setting } from '../../project/project';
import { timeoutFor } from '../../project/rules';
import { unfinished } from '../endings';
import { markedCopy, readCopy } from '../harness-copy';
import { errored, type Replay, type RunContext } from '../replay';
import { toolCommand, withoutSecrets } from '../tool';

// The harness only replays.
export { record } from '../pipes/record';

/** Has the project's own command rewrite a copy of the fixture. Its exit 0 says that the shape held. */
export function replay(fixture: Fixture, setting: Setting<string[]>, context: RunContext): Promise<Replay> {
  const { root } = setting.project;
  return withKeepableFolder(context, async (work) => {
    const copy = path.join(work, path.basename(fixture.source.path));
    const name = relativePath(root, fixture.source.path);
    const command = toolCommand(
      setting.driver.options,
      root,
      { 'retake.root': [root], 'retake.work': [work], 'retake.fixture': [copy], 'retake.name': [name] },
      'Build it, or correct the harness\'s "command".',
    );
    if (typeof command === 'string') {
      return errored(
        placeInConfig(setting.project, ['harness', 'command']) ?? placeOfCommand(fixture),
        command,
      );
    }
    writeFileSync(copy, markedCopy(fixture));
    const secrets = secretsUsedBy(fixture, setting.project);
    const values = secretsOf(setting.project, secrets);
    const placeholders = placeholdersFor(
      setting.project,
      work,
      { values, live: false },
      formatOf(fixture.metadata),
    );
    // As in any replay, so that the verdict does not depend on who has the real values.
    for (const secret of secrets) command.env[secret] = placeholders.expand(`\${secret.${secret}}`);
    command.env = withAdditions(command.env, context.measuring ?? []);
    const finished = withoutSecrets(
      await supervise(command, { timeoutMs: timeoutFor(fixture, setting) }, context),
      placeholders,
    );
    if (succeeded(finished))
      return readCopy(fixture, copy, command.executable, (text) => placeholders.redactor.hide(text));
    if (finished.ending.kind !== 'exited')
      return unfinished(finished, placeOfCommand(fixture), 'the harness');
    const said = `${finished.stderr}\n${finished.stdout}`.trim().replaceAll(copy, name);
    return {
      kind: 'rejected',
      message: said || `it ${describeEnding(finished)}`,
      executable: command.executable,
    };
  });
}
