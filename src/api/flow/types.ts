import type { RecordingOptions, SaveOptions } from '../session/types';

interface PixelSize {
  width?: number;
  height?: number;
}

/** It needs one of `browser` and `desktop`. */
export interface FlowOptions extends RecordingOptions {
  /** With this, `args` is the app's server, which is to listen at `url`. `${retake.port}` is a free port. */
  browser?: PixelSize & { url: string; phone?: boolean };
  /** With this, `args` is an X program, which gets a display of its own. */
  desktop?:
    | true
    | (PixelSize & {
        /** How many pixels of a screenshot may differ. */
        tolerance?: number;
        ignore?: readonly { x: number; y: number; width: number; height: number }[];
      });
}

/** An element of a page or a window of the desktop, and perhaps a point in it. */
interface Target {
  role?: string;
  name?: string;
  label?: string;
  test_id?: string;
  selector?: string;
  nth?: number;
  window?: string;
  x?: number;
  y?: number;
}

/** The data of a fixture's `action` event. */
export interface FlowAction extends Target {
  do:
    | 'click'
    | 'double_click'
    | 'right_click'
    | 'hover'
    | 'drag'
    | 'type'
    | 'press'
    | 'fill'
    | 'select'
    | 'check'
    | 'uncheck'
    | 'upload'
    | 'navigate'
    | 'back'
    | 'reload'
    | 'scroll'
    | 'tap'
    | 'swipe'
    | 'long_press'
    | 'pinch'
    | 'dialog'
    | 'wait';
  to?: Target;
  value?: string | string[];
  key?: string;
  modifiers?: ('Alt' | 'Control' | 'Meta' | 'Shift')[];
  files?: (string | { name: string; type?: string; text?: string; base64?: string })[];
  url?: string;
  dx?: number;
  dy?: number;
  scale?: number;
  answer?: 'accept' | 'dismiss';
  gone?: boolean;
}

/** What is in sight once it stands still. */
export interface FlowView {
  /** The accessibility tree, without secrets. A desktop has none. */
  page?: string;
  /** A PNG. A browser has none while a dialog is open. */
  screenshot?: Uint8Array;
}

/** A browser or desktop flow that is being recorded. Its calls take effect in the order in which they are made. */
export interface Flow extends AsyncDisposable {
  /** Does and records one action. One that fails is not recorded, and the flow can go on. */
  act(action: FlowAction): Promise<FlowView>;
  look(): Promise<FlowView>;
  /** Ends the flow, writes it as a new fixture, and gives its path. If it refuses the path, try another. */
  save(file: string, options?: SaveOptions): Promise<string>;
  /** Ends the program, and its browser or display. It throws a failure that no other call has thrown. */
  close(): Promise<void>;
}
