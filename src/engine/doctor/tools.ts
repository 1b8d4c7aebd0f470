import path from 'node:path';
import { excerpt } from '../../base/display';
import type { Doctor } from '../../drivers/driver';
import { DRIVERS } from '../../drivers/drivers';
import { userEnvironment } from '../../drivers/prepare/environment';
import { toolCommand } from '../../drivers/tool';
import { statOf } from '../../os/disk';
import { buildCommandsOf } from '../../project/config';
import type { DriverChoice } from '../../project/project';
import type { Examination } from './examination';
import { configPlace } from './findings';
import { placesSearched, reportMissing, scriptOf } from './missing';
import { isToolchain } from './toolchains';

export async function checkBuild(examination: Examination): Promise<void> {
  const { project, findings } = examination;
  const builds = buildCommandsOf(project.config);
  // What the build itself needs cannot be its output.
  const beforeBuild = {
    ...examination,
    project: { ...project, config: { ...project.config, build: undefined } },
  };
  const commands = [...builds, ...builds.flatMap(toolchainsInScript).map((name) => [name])];
  for (const command of commands)
    await checkTool(command, ['build'], 'Install it, or correct "build".', beforeBuild);

  const words = builds.flat().flatMap((arg) => arg.split(' '));
  if (
    process.env.CARGO_BUILD_TARGET &&
    words.includes('cargo') &&
    !words.some((word) => /^--target(=|$)/.test(word))
  ) {
    findings.warning(
      configPlace(project, 'build'),
      'CARGO_BUILD_TARGET moves Cargo\'s binaries, so a replay may run an old one. Unset it, or put the target in "build" and "programs".',
    );
  }
}

/** The toolchains of `sh -c "a && b"`. */
function toolchainsInScript([shell, flag, script = '']: readonly string[]): string[] {
  if (shell !== 'sh' || flag !== '-c') return [];
  return script
    .split('&&')
    .map((step) => step.trim().split(' ')[0] ?? '')
    .filter(isToolchain);
}

export async function checkDrivers(chosen: readonly DriverChoice[], examination: Examination): Promise<void> {
  const { project, findings, toolchains } = examination;
  const doctor: Doctor = {
    fact: (subject, detail) => findings.fact(subject, detail),
    error: (place, message) => findings.error(place, message),
    checkCommand: (template, key, remedy) => checkTool(template, key, remedy, examination),
    checkToolchain: (command, place) => toolchains.checkTool(command, place),
  };
  for (const driver of DRIVERS) {
    const used = chosen.filter(({ name }) => name === driver.name).map(({ options }) => options);
    await driver.examine?.(project, used, doctor);
  }
}

/** A command that runs in the root, with the user's environment. */
async function checkTool(
  template: readonly string[],
  key: [string, ...string[]],
  remedy: string,
  examination: Examination,
): Promise<void> {
  const { project, findings, toolchains } = examination;
  const { root } = project;
  const [subject] = key;
  const place = configPlace(project, ...key);
  const command = toolCommand(template, root, { 'retake.root': [root] }, remedy);
  if (typeof command === 'string') {
    const name = (template[0] ?? '').replaceAll('${retake.root}', () => root);
    reportMissing(subject, placesSearched(name, root, userEnvironment(root)), place, command, examination);
    return;
  }
  const script = scriptOf(command, command.args);
  if (script !== undefined && !statOf(path.resolve(root, script))) {
    const message = `the script "${excerpt(script)}" does not exist. Correct "${subject}".`;
    reportMissing(subject, [path.resolve(root, script)], place, message, examination);
  } else {
    findings.fact(subject, command.executable);
  }
  await toolchains.checkTool(command, place);
}
