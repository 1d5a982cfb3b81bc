import logo from "../favicon.svg";

export function Brand() {
  return (
    <span className="row brand">
      <img src={logo} alt="" />
      nearplane
    </span>
  );
}
