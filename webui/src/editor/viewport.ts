import { screenPoint, type ScreenPoint, type Size } from "../geometry/points";
import { fitView, panView, zoomView, type View } from "../geometry/view";
import { Store } from "../ui/store";

const UNIT: Size = { width: 1, height: 1 };

interface ViewportState {
  image: Size;
  screen: Size;
  view: View;
  /** True until a zoom or pan; a fitted image follows the window's size. */
  fitted: boolean;
}

export class Viewport extends Store<ViewportState> {
  constructor() {
    super({ image: UNIT, screen: UNIT, view: fitView(UNIT, UNIT), fitted: true });
  }

  fit(image = this.get().image): void {
    this.set({ image, view: fitView(image, this.get().screen), fitted: true });
  }

  resize(screen: Size): void {
    this.set({ screen });
    if (this.get().fitted) this.fit();
  }

  zoom(factor: number, anchor?: ScreenPoint): void {
    const { view, screen } = this.get();
    const centre = screenPoint(screen.width / 2, screen.height / 2);
    this.set({ view: zoomView(view, anchor ?? centre, factor), fitted: false });
  }

  pan(from: ScreenPoint, to: ScreenPoint): void {
    this.set({ view: panView(this.get().view, from, to), fitted: false });
  }
}
