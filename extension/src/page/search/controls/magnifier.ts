// Recognises a magnifying glass by its shape, for icons that have neither a label nor a telling class.

import type { Point } from '../../../shared/protocol';
import { isLaidOut } from '../../dom/visibility';

const SAMPLES = 32;
const MAX_SHAPES = 4;
/** Of the ring, as shares of the icon's width. */
const RADII = [0.34, 0.37, 0.4, 0.43];

function isPainted(shape: SVGGeometryElement): boolean {
  const { fill, stroke, display } = getComputedStyle(shape);
  return display !== 'none' && (fill !== 'none' || stroke !== 'none') && !shape.closest('defs,clipPath,mask');
}

function pointsAlong(shape: SVGGeometryElement): Point[] {
  const [length, toScreen] = [shape.getTotalLength(), shape.getScreenCTM()];
  if (!length || !toScreen) return [];
  return Array.from({ length: SAMPLES + 1 }, (_, step) =>
    shape.getPointAtLength((length * step) / SAMPLES).matrixTransform(toScreen),
  );
}

/** The icon's outline, scaled to the unit square. Empty if it is not about square. */
function outlineOf(icon: Element): Point[] {
  const shapes = [...icon.querySelectorAll('*')].filter((shape) => shape instanceof SVGGeometryElement);
  const points = shapes.length > MAX_SHAPES ? [] : shapes.filter(isPainted).flatMap(pointsAlong);
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  if (!(Math.abs(width / height - 1) < 0.15)) return [];
  return points.map(({ x, y }) => ({ x: (x - left) / width, y: (y - top) / height }));
}

/** True for an empty ring in the upper left, with nothing else but a handle that reaches the lower right. */
function isLens(points: Point[], radius: number): boolean {
  const ring = points.filter(({ x, y }) => Math.abs(Math.hypot(x - radius, y - radius) / radius - 0.85) < 0.25);
  const handle = points.filter((point) => !ring.includes(point));
  const octants = new Set(ring.map(({ x, y }) => Math.floor((Math.atan2(y - radius, x - radius) * 4) / Math.PI)));
  return (
    octants.size >= 8 &&
    handle.some(({ x, y }) => x + y > 1.8) &&
    handle.every(({ x, y }) => x + y > 3 * radius && Math.abs(x - y) < 0.22)
  );
}

export function showsMagnifier(control: Element): boolean {
  const icon = control.querySelector('svg');
  const points = icon && isLaidOut(icon) ? outlineOf(icon) : [];
  const mirrored = points.map(({ x, y }) => ({ x: 1 - x, y }));
  return [points, mirrored].some((outline) => RADII.some((radius) => isLens(outline, radius)));
}
