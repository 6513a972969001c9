// Figures as text. Each gives null for a figure that is missing.

import { setup } from "./dom.js";

const digits = (most) => new Intl.NumberFormat("en-US", { maximumFractionDigits: most }).format;
const known = (show) => (value) => (value === null || value === undefined ? null : show(value));
const signed = (show) => known((value) => `${value < 0 ? "−" : value > 0 ? "+" : ""}${show(Math.abs(value))}`);

export const count = known(digits(0));
export const number = known(digits(2));
export const money = known((amount) => `${setup.currency}${count(amount)}`);
export const percent = known((share) => `${+(100 * share).toFixed(1)}%`);
export const moneyChange = signed(money);
export const percentChange = signed(percent);
export const plusOrMinus = known((share) => `±${percent(share)}`);
export const ratio = known((value) => value.toFixed(2));
export const parcels = (amount) => `${count(amount)} ${amount === 1 ? "parcel" : "parcels"}`;
