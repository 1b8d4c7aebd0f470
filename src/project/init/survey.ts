import path from 'node:path';
import { excerpt } from '../../base/display';
import type { Problem } from '../../base/source';
import { statOf } from '../../os/disk';
import { cargoRecipe } from './cargo';
import { goRecipe } from './go';
import { ManifestFault, type Recipe } from './manifest';
import { nodeRecipe } from './node';
import { pythonRecipe } from './python';

/** Earlier ones win a name, since a package.json or pyproject.toml beside them often just wraps their binary. */
const READERS = {
  'Cargo.toml': cargoRecipe,
  'go.mod': goRecipe,
  'pyproject.toml': pythonRecipe,
  'package.json': nodeRecipe,
};

export interface Survey {
  /** By the manifest's file name. No two have a program of the same name. */
  recipes: Map<string, Recipe>;
  /** Faults of manifests, which have no recipe. */
  problems: Problem[];
}

/** Reads the manifests in `root`. It runs nothing. */
export function surveyManifests(root: string): Survey {
  const survey: Survey = { recipes: new Map(), problems: [] };
  for (const [manifest, read] of Object.entries(READERS)) {
    const file = path.join(root, manifest);
    if (!statOf(file)) continue;
    try {
      survey.recipes.set(manifest, withoutTakenNames(read(root, file), manifest, survey));
    } catch (error) {
      if (!(error instanceof ManifestFault)) throw error;
      survey.problems.push(error.problem);
    }
  }
  return survey;
}

export function manifestBuilding(name: string, { recipes }: Survey): string | undefined {
  return [...recipes].find(([, { programs }]) => programs.has(name))?.[0];
}

function withoutTakenNames(recipe: Recipe, manifest: string, earlier: Survey): Recipe {
  const programs = new Map(recipe.programs);
  const notes = [...(recipe.notes ?? [])];
  for (const name of recipe.programs.keys()) {
    const winner = manifestBuilding(name, earlier);
    if (winner === undefined) continue;
    programs.delete(name);
    notes.push(`${winner} and ${manifest} both make "${excerpt(name)}". The first is used.`);
  }
  // Such a manifest is there for a website or for tools, and its build would slow every run.
  const isBystander =
    programs.size === 0 && [...earlier.recipes.values()].some((other) => other.programs.size > 0);
  return isBystander ? { programs, notes } : { ...recipe, programs, notes };
}
