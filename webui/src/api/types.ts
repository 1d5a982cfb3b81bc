import type { components } from "./schema";

type Schemas = components["schemas"];

export type AnswerObject = Schemas["LabeledObject"];
export type Curve = Schemas["Curve"];
export type CurvePoint = Schemas["CurvePoint"];
export type Frame = Schemas["FrameView"];
export type ImportProgress = Schemas["ImportProgress"];
export type Job = Schemas["JobView"];
export type Person = Schemas["Person"];
export type Project = Schemas["ProjectView"];
export type Session = Schemas["SessionView"];
export type Task = Schemas["TaskView"];
export type TaskAnswer = Schemas["TaskAnswer"];
export type Token = Schemas["TokenView"];
export type User = Schemas["UserView"];
export type UserChange = Schemas["UserChange"];
