# The published numbers. The supplement's NSGAI is NSGAII in its data.
citation: >-
  Yap, Muñoz and Smith-Miles, "Informing multi-objective optimisation benchmark construction
  through Instance Space Analysis", supplementary materials.
tables:
  Table 1:
    columns: [good area, good density]
    rows:
      GrEA: [0.491, 1.736]
      HypE: [0.524, 1.213]
      IBEA: [0.735, 1.298]
      MOEAD: [0.451, 0.822]
      NSGAII: [0.388, 1.161]
      SPEA2: [0.403, 1.098]
  Table 2:
    columns: [instances, error]
    rows:
      all: [1298, 0.2242]
      original: [1298, 0.2827]
  Table 2 confusion:
    columns:
      [Predicted GrEA, Predicted HypE, Predicted IBEA, Predicted MOEAD, Predicted NSGAII, Predicted SPEA2, Error]
    rows:
      "all: GrEA": [184, 30, 26, 5, 7, 3, 0.278]
      "all: HypE": [11, 246, 39, 5, 0, 1, 0.185]
      "all: IBEA": [19, 23, 303, 21, 9, 3, 0.198]
      "all: MOEAD": [5, 1, 23, 168, 2, 3, 0.168]
      "all: NSGAII": [7, 0, 15, 7, 44, 4, 0.423]
      "all: SPEA2": [6, 1, 10, 2, 3, 62, 0.262]
      "original: GrEA": [166, 36, 26, 13, 9, 5, 0.349]
      "original: HypE": [13, 240, 40, 8, 1, 0, 0.205]
      "original: IBEA": [23, 40, 281, 21, 12, 1, 0.257]
      "original: MOEAD": [14, 1, 25, 154, 3, 5, 0.238]
      "original: NSGAII": [9, 5, 17, 9, 35, 2, 0.545]
      "original: SPEA2": [10, 1, 12, 5, 1, 55, 0.345]
