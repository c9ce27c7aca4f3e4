import { app, start } from './start.js';

// The package's own bundle: building its sources takes many seconds.
const loader = Object.assign(document.createElement('script'), { src: '/npm/monaco-editor/min/vs/loader.js' });
loader.onload = () => {
  const load = Reflect.get(window, 'require');
  load.config({ paths: { vs: `${location.origin}/npm/monaco-editor/min/vs` } });
  load(['vs/editor/editor.main'], () => {
    app.style.height = '300px';
    const editContext = !location.search.includes('textarea');
    const editor = monaco.editor.create(app, { value: start, language: 'cpp', editContext });
    window.state = () => editor.getValue();
  });
};
document.head.append(loader);
