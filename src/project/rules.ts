import type { Place } from '../base/source';
import type { Rules } from '../compare/rules';
import { formatFor } from '../formats/formats';
import { parseJson, placeAt } from '../json/document';
import { placeInMetadata, type Fixture } from '../model/fixture';
import { maskOf } from '../model/mask-schema';
import type { Mask, Metadata } from '../model/schema';
import { HAS_WINDOWS_SPELLINGS } from '../os/platform';
import type { Guard } from '../secrets/guard';
import { CONFIG_NAME, DEFAULT_TIMEOUT_MS, TRANSCRIPT_TIMEOUT_MS } from './config';
import { secretsOf } from './placeholders';
import type { Project, Setting } from './project';

/** The additions to Loop's format that count. */
export function additionsOf(fixture: Fixture, { driver }: Setting): Partial<Metadata> {
  return driver.can.takesAdditions ? fixture.metadata : {};
}

export function rulesFor(fixture: Fixture, setting: Setting): Rules {
  const { config } = setting.project;
  const { masks = [], expect = {}, format } = additionsOf(fixture, setting);
  return {
    masks: setting.driver.can.takesAdditions ? [...(config.masks ?? []), ...masks].map(maskOf) : [],
    instants: format === undefined,
    ...(HAS_WINDOWS_SPELLINGS && { onWindows: true }),
    divergeOn: config.divergeOn ?? [],
    expect,
  };
}

/** Of a mask with a pattern of its own, from the rules of this fixture. */
export function placeOfMask(fixture: Fixture, { project }: Setting, mask: Mask): Place {
  const config = project.configSource && parseJson(project.configSource);
  const index = project.config.masks?.indexOf(mask) ?? -1;
  return config?.ok && index !== -1
    ? placeAt(config.value, ['masks', index, 'pattern'])
    : placeInMetadata(fixture, ['masks', fixture.metadata.masks?.indexOf(mask) ?? -1, 'pattern']);
}

export function timeoutFor(fixture: Fixture, setting: Setting): number {
  const usual = fixture.transcript ? TRANSCRIPT_TIMEOUT_MS : DEFAULT_TIMEOUT_MS;
  return additionsOf(fixture, setting).timeout_ms ?? setting.project.config.timeoutMs ?? usual;
}

export function guardFor(project: Project): Guard {
  return { secrets: secretsOf(project), allowed: project.config.allowCredentials ?? [] };
}

export function describeMaskPlaces({ source }: Fixture): string {
  return `${formatFor(source).inline ? "in the fixture's metadata or " : ''}in ${CONFIG_NAME}`;
}
