export interface Frame {
  /** The browser's frame id, which is 0 for the top frame. */
  id: number;
  parent?: Frame;
  /** The ref of the frame's element in its parent. */
  host?: string;
}

export const TOP: Frame = { id: 0 };
