import 'flatpickr/dist/flatpickr.css';
import flatpickr from 'flatpickr';

document.getElementById('app').innerHTML = '<input id="picked" aria-label="Arrival"><input id="typed" aria-label="Departure">';
const pickers = [flatpickr('#picked', { defaultDate: '2027-03-01' }), flatpickr('#typed', { allowInput: true })];
window.state = () => pickers.map((picker) => picker.selectedDates.map((date) => flatpickr.formatDate(date, 'Y-m-d'))).join('|');
