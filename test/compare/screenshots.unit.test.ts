import assert from 'node:assert/strict';
import { groupHunks } from '../../src/compare/groups';
import { adviceWithoutMasks } from '../../src/compare/mask-advice';
import { differsByCaret } from '../../src/compare/pictures';
import { nearestPicture, screenshotHunks } from '../../src/compare/screenshots';
import { masksSettle, suggestMasks } from '../../src/compare/suggest-masks';
import type { Region, Screenshot } from '../../src/model/screenshots';
import { plainPicture } from '../support/desktop';

const box = (x: number, y: number, width = 10, height = 10): Region => ({ x, y, width, height });
const picture = (...regions: Region[]) => plainPicture([255, 255, 255], ...regions);
const hunksOf = (expected: Screenshot, png: Uint8Array) => screenshotHunks([expected], [{ png }]);

describe('a screenshot', () => {
  const [png, actual] = [picture(), picture(box(90, 20))];
  const CASES: Record<string, [expected: Screenshot, changedPixels: (number | undefined)[]]> = {
    'differs by its changed pixels': [{ png }, [100]],
    'is equal within its tolerance': [{ png, tolerance: 100 }, []],
    'differs one pixel beyond it': [{ png, tolerance: 99 }, [100]],
    'is equal if the change is in an ignored region': [{ png, ignore: [box(90, 20)] }, []],
    'differs beside that region': [{ png, ignore: [box(90, 21)] }, [10]],
    'takes a region that leaves the screen': [{ png, ignore: [box(95, 0, 500, 500)] }, [50]],
    'ignores nothing by a region outside the screen': [{ png, ignore: [box(190, 19)] }, [100]],
    'differs if it is missing, whatever its tolerance': [{ tolerance: 1e6 }, [undefined]],
    'differs if it is cut short': [{ png: actual.subarray(0, -30), tolerance: 1e6 }, [undefined]],
  };
  for (const [title, [expected, changedPixels]] of Object.entries(CASES))
    it(title, () => {
      assert.deepEqual(
        hunksOf(expected, actual).map(({ pictures }) => pictures?.changedPixels),
        changedPixels,
      );
    });

  it('differs by a faint tint, and not by rounding', () => {
    const differs = (...colour: number[]) => hunksOf({ png }, plainPicture(colour)).length > 0;
    assert.deepEqual([differs(255, 245, 255), differs(254, 254, 254)], [true, false]);
  });

  it('is grouped with others that change in the same way, whatever else they show', () => {
    const changed = (path: string, added: Region, ...rest: Region[]) => ({
      path,
      hunks: hunksOf({ png: picture(...rest) }, picture(added, ...rest)),
    });
    const groups = groupHunks([
      changed('a', box(0, 0)),
      changed('b', box(5, 5), box(50, 50)),
      changed('c', box(0, 0, 20, 5)),
    ]);
    assert.deepEqual(
      groups.map(({ fixtures, removed }) => [fixtures, removed]),
      [
        [['a', 'b'], '10×10 pixels'],
        [['c'], '20×5 pixels at 0,0'],
      ],
    );
  });

  it('gets a region to ignore where it varies, and never a mask', () => {
    const hunks = [
      ...hunksOf({ png }, actual),
      ...hunksOf({ png, ignore: [box(0, 0)] }, picture(box(0, 0), box(70, 40))),
    ];
    assert.match(
      adviceWithoutMasks(hunks, []),
      /"ignore": \[\{"x": 70, "y": 20, "width": 30, "height": 30\}\]/,
    );
    assert.deepEqual(suggestMasks(hunks, []), []);
    assert.equal(masksSettle(hunks, [{ name: 'all', pattern: '.+' }]), false);
  });

  it('tells a caret from a letter', () => {
    const others = [picture(box(5, 5, 2, 20)), picture(box(5, 5, 6, 12)), png];
    assert.deepEqual(
      others.map((other) => differsByCaret(png, other)),
      [true, false, false],
    );
  });

  it('is taken with the caret as it was recorded, in whichever order that blinks', () => {
    const caret = box(5, 5, 2, 20);
    const [hidden, shown] = [actual, picture(box(90, 20), caret)];
    for (const order of [
      [hidden, shown],
      [shown, hidden],
    ]) {
      assert.equal(nearestPicture({ png }, order), hidden);
      assert.equal(nearestPicture({ png: picture(caret) }, order), shown);
    }
    assert.equal(nearestPicture({}, [hidden, shown]), nearestPicture({}, [shown, hidden]));
  });
});
