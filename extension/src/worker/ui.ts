export function startUi(): void {}
