import '@shoelace-style/shoelace/dist/themes/light.css';
import '@shoelace-style/shoelace/dist/components/button/button.js';
import '@shoelace-style/shoelace/dist/components/input/input.js';
import '@shoelace-style/shoelace/dist/components/option/option.js';
import '@shoelace-style/shoelace/dist/components/select/select.js';
import '@shoelace-style/shoelace/dist/components/switch/switch.js';

const app = document.getElementById('app');
app.innerHTML = `<sl-input label="Name"></sl-input><sl-switch>Alerts</sl-switch>
  <sl-select label="Size"><sl-option value="s">Small</sl-option><sl-option value="l">Large</sl-option></sl-select>
  <sl-button onclick="say('saved')">Save</sl-button>`;
const [name, alerts, size] = app.children;
window.state = () => [name.value, alerts.checked, size.value].join('|');
