import path from 'node:path';
import { openWindow, type EditorWindow } from '../editor/window';
import { REPOSITORY, type TestProject } from '../support/project';
import { Workbench } from './workbench';

const vsix = path.join(REPOSITORY, 'dist', 'retake.vsix');
const settings = {
  'testing.automaticallyOpenTestResults': 'neverOpen',
  'window.dialogStyle': 'custom',
  // Its text is then in the page, and not on a canvas.
  'terminal.integrated.gpuAcceleration': 'off',
};

/** For a suite that clicks through the installed extension. A test that fails leaves a screenshot. */
export function useEditor(suite: Mocha.Suite) {
  let window: EditorWindow | undefined;
  // The first test may have to install the editor.
  suite.timeout(600_000);
  suite.afterEach(async function () {
    if (this.currentTest?.state === 'failed')
      await window?.screenshot(`failed-${this.currentTest.title.replace(/\W+/g, '-')}`);
  });
  return {
    start: async (project: TestProject, workspaceTrust: boolean) => {
      window = await openWindow({ folders: [project.root], vsix, settings, workspaceTrust });
      return new Workbench(window.page);
    },
    screenshot: async (name: string) => window?.screenshot(name),
    close: async () => window?.close(),
  };
}
