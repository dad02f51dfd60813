// The bundler gives a module that imports a style sheet its text.
declare module "*.css" {
  const text: string;
  export default text;
}
