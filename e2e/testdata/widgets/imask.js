import IMask from 'imask';

document.getElementById('app').innerHTML = '<input aria-label="Phone">';
const mask = IMask(document.querySelector('input'), { mask: '(000) 000-0000' });
window.state = () => mask.unmaskedValue;
