import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';

const terminal = new Terminal();
terminal.open(document.getElementById('app'));
terminal.write('$ ');
let received = '';
terminal.onData((data) => {
  received += data;
  terminal.write(data === '\r' ? `\r\ngot ${received.length} keys\r\n$ ` : data);
});
window.state = () => received;

// As the renderers for a canvas leave it: the text is only pixels.
if (location.hash) {
  const screen = terminal.element.querySelector('.xterm-screen');
  screen.querySelector('.xterm-rows').style.display = 'none';
  screen.append(Object.assign(document.createElement('canvas'), { width: screen.clientWidth, height: 300 }));
}
