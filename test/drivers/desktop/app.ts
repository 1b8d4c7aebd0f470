import { fixtureText, type EventJson } from '../../support/fixtures';
import { TestProject, type Files } from '../../support/project';

/** A heading, a field with a caret that blinks if it has the focus, and a button that lights up under the pointer. */
const APP = `
  wm title . Notes
  wm geometry . 200x150+10+10
  proc log {text} { set file [open log a]; fconfigure $file -encoding utf-8; puts $file $text; close $file }
  proc add {} { .area configure -background blue }
  place [label .heading -text Notes] -x 0 -y 0
  place [entry .field] -x 0 -y 25 -width 200
  place [button .add -text Add -activebackground red -command add] -x 0 -y 60 -width 80 -height 30
  place [frame .area -background white] -x 0 -y 100 -width 200 -height 50
  eval [lindex $argv 0]
`;

export const SIZE = { width: 320, height: 200 };
export const ADD = { window: 'Notes', x: 40, y: 75 };

/** A project whose program `app` is a Tk window. Its argument is a script that it runs first. */
export function appProject(files: Files = {}): TestProject {
  return TestProject.create({
    'retake.jsonc': JSON.stringify({ programs: { app: ['wish', '${retake.root}/app.tcl'] } }),
    'app.tcl': APP,
    ...files,
  });
}

export function appFlow(script: string, events: EventJson[], metadata: object = {}): string {
  return fixtureText({ format: 2, args: ['app', script], desktop: SIZE, ...metadata }, ...events);
}
