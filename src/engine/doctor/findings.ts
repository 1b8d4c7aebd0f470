import type { JSONPath } from 'jsonc-parser';
import { errorAt, startOf, warningAt, type Place, type Problem } from '../../base/source';
import { placeInConfig, type Project } from '../../project/project';

/** Something that is in order, such as where a program was found. */
export interface Fact {
  subject: string;
  detail: string;
}

/** Keeps each thing once, since a thousand fixtures may name the same missing program. */
export class Findings {
  private readonly factsByText = new Map<string, Fact>();
  private readonly problemsByMessage = new Map<string, Problem>();

  get facts(): Fact[] {
    return [...this.factsByText.values()];
  }

  get problems(): Problem[] {
    return [...this.problemsByMessage.values()];
  }

  fact(subject: string, detail: string): void {
    this.factsByText.set(`${subject}\0${detail}`, { subject, detail });
  }

  error(place: Place, message: string): void {
    this.add(errorAt(place, message));
  }

  warning(place: Place, message: string): void {
    this.add(warningAt(place, message));
  }

  private add(problem: Problem): void {
    if (!this.problemsByMessage.has(problem.message)) this.problemsByMessage.set(problem.message, problem);
  }
}

export function configPlace(project: Project, ...path: JSONPath): Place {
  return placeInConfig(project, path) ?? startOf(project.root);
}
