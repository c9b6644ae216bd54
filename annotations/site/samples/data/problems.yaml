# What synthetic patients have, and how their notes say it.
#
# A topic's key lists sample concepts that a writer might use for it, and its sentences put one of them at the @.
# {a|b} is a choice and {1.5..3} a number. Topics are diagnoses, symptoms, signs or results, each with its own section.
# share: the fraction of patients (of notes, for an episode) that have it, among those whose stage, sex or earlier
# conditions include one in `only` and none in `unless`.

stages:  # every patient is at exactly one
  moderate:
    share: 0.34
    labs: Creatinine {1.3..1.6}, eGFR {36..52}, BUN {20..34}.
    medications: ["{lisinopril 20 mg|losartan 50 mg} daily"]
    diagnoses:
      Chronic kidney disease stage 3; Chronic kidney disease; Chronic renal insufficiency; Renal insufficiency; Kidney disease:
        - "@, with {proteinuria|albuminuria} and {hypertension|vascular disease} as the main risks for progression."
        - "@ at baseline; avoid NSAIDs and repeat the renal panel in {3..6} months."
    results: &filtration
      Elevated serum creatinine; Azotemia; Decreased glomerular filtration rate:
        - "@ in keeping with known {CKD|renal insufficiency}, with no {uremia|sign of obstruction}."
        - "@ again noted, {as expected for this stage of CKD|with a bland sediment}."
  severe:
    share: 0.24
    labs: Creatinine {2.3..3.0}, eGFR {17..27}, BUN {38..62}.
    medications: ["{lisinopril 10 mg|losartan 25 mg} daily"]
    diagnoses:
      Chronic kidney disease stage 4; Chronic kidney disease; Chronic renal insufficiency; Chronic renal failure:
        - "@ with {proteinuria|azotemia}, slowly progressive; discussed {dialysis|kidney transplant} options."
        - "@ without uremia; avoid NSAIDs and repeat the renal panel in {6..12} weeks."
    results: *filtration
  failing:
    share: 0.12
    labs: Creatinine {4.8..6.9}, eGFR {7..11}, BUN {70..110}.
    diagnoses:
      Stage 5 chronic kidney disease; Chronic renal failure; Renal failure:
        - "@, nearing the need for dialysis; referred for {vein mapping|kidney transplant evaluation}."
        - "@ with {anemia|acidosis|azotemia}; {hemodialysis|peritoneal dialysis} is the preferred option."
      Uremia:
        - "Early @ would explain any {nausea|anorexia|pruritus}; low threshold to start dialysis."
        - "@, mild so far, with no {asterixis|pericarditis|confusion}."
    symptoms:
      Dysgeusia; Metallic taste:
        - "Describes @ that makes {meat|coffee|most food} unappealing, with {nausea|weight loss}."
      Poor appetite; Anorexia:
        - "@ with {weight loss|early satiety|nausea}; eats about half of each meal."
  dialysis:
    share: 0.2
    labs: Pre-dialysis creatinine {6.5..11.0}, BUN {48..80}, Kt/V {1.2..1.7}.
    medications: [renal multivitamin daily]
    diagnoses:
      End-stage renal disease; Stage 5 chronic kidney disease; Renal failure:
        - "@ on hemodialysis three times a week through an arm fistula."
        - "@; continue {hemodialysis|HD} as prescribed, {listed for|being assessed for} kidney transplant."
    symptoms:
      Muscle cramps; Muscle spasm:
        - "Gets @ in the calves {late in hemodialysis|at night|after large fluid removal}."
      Intradialytic hypotension; Hypotension:
        - "Had @ in the last hour of hemodialysis, with {lightheadedness|nausea|muscle cramps}."
  transplant:
    share: 0.1
    labs: Creatinine {1.4..1.9}, eGFR {32..48}, tacrolimus trough {4.5..8.5}.
    medications: ["tacrolimus {1..4} mg twice daily", mycophenolate 500 mg twice daily, prednisone 5 mg daily]
    diagnoses:
      Allograft dysfunction; Renal transplant rejection:
        - "Earlier @ after kidney transplant, now settled; continue tacrolimus."
        - "History of @; repeat kidney biopsy if {proteinuria|a rising creatinine} appears."

conditions:  # these stay with a patient
  hypertension:
    share: 0.75
    medications: ["amlodipine {5|10} mg daily"]
    diagnoses:
      Hypertension; Essential hypertension:
        - "@: continue amlodipine and a low-salt diet, and keep a home log."
        - "@ with {left ventricular hypertrophy|LVH}; goal below 130/80 on amlodipine."
    symptoms:
      Headache: ["Occasional @ in the morning, without {blurred vision|chest pain|nausea}."]
      Dizziness; Lightheadedness:
        - "Brief @ on standing, without {syncope|vertigo|palpitations}."
        - "Notes @ after the morning amlodipine, possibly from orthostatic hypotension."
    results:
      Elevated blood pressure: ["Home log shows @ on some mornings despite amlodipine."]
  resistant hypertension:
    share: 0.1
    only: [hypertension]
    unless: [dialysis]
    medications: [chlorthalidone 25 mg daily, hydralazine 50 mg three times daily]
    diagnoses:
      Resistant hypertension: ["@ despite amlodipine and a diuretic; screen for {renal artery stenosis|sleep apnea}."]
  nephrosclerosis:
    share: 0.14
    only: [hypertension]
    unless: [dialysis, transplant]
    diagnoses:
      Hypertensive kidney disease; Nephrosclerosis:
        - "{Presumed|Probable} @, given years of hypertension and small kidneys on ultrasound."
        - "@ with little proteinuria; no evidence of renal artery stenosis."
  diabetes:
    share: 0.45
    unless: [nephrosclerosis]
    medications: ["insulin glargine {12..40} units nightly"]
    diagnoses:
      Diabetes mellitus; Type 2 diabetes mellitus:
        - "@ with {retinopathy|peripheral neuropathy|obesity}; continue insulin."
        - "@, A1c {6.6..9.2}; {adjust insulin to avoid hypoglycemia|eye and foot checks are due}."
      Diabetic kidney disease; Diabetic glomerulosclerosis:
        - "@, {presumed from|in keeping with} long-standing diabetes with {albuminuria|retinopathy}."
    symptoms:
      Paresthesia; Tingling; Numbness:
        - "@ in both feet, worse at night, {likely|probably} from peripheral neuropathy."
      Hypoglycemia: ["One spell of @ with {tremor|sweating|palpitations} after taking insulin and missing lunch."]
    results:
      Hyperglycemia: ["Fasting @ to {150..260} despite insulin."]
  heart failure:
    share: 0.28
    medications: ["{furosemide 40 mg twice daily|torsemide 40 mg daily}", carvedilol 12.5 mg twice daily]
    diagnoses:
      Heart failure; Congestive heart failure:
        - "@ with {cardiomegaly|left ventricular hypertrophy}, EF {35..45}%; continue the diuretic."
        - "@: daily weights, and call for {weight gain|orthopnea|edema}."
      Fluid overload; Hypervolemia; Fluid retention:
        - "@ with {edema|weight gain|crackles}; increase the diuretic and limit salt."
        - "Tends to @ when {heart failure|CHF} flares; restrict fluid to 1.5 L a day."
    symptoms:
      Dyspnea; Breathlessness; Exertional dyspnea:
        - "@ after {one flight of stairs|a block of walking}, with {cough|fatigue|orthopnea}."
        - "Reports @ {without chest pain|without wheezing|along with weight gain}."
      Orthopnea; Paroxysmal nocturnal dyspnea: ["Sleeps on {2..3} pillows because of @, with {cough|leg swelling}."]
      Weight gain: ["@ of {2..4} kg in two weeks, with more {edema|dyspnea}."]
    signs:
      Peripheral edema; Leg swelling; Pedal edema; Ankle swelling; Pitting edema; Edema:
        - "{Mild|Moderate} bilateral @, with {raised neck veins|crackles at the bases}."
        - "@ on both sides, {improved on the diuretic|without skin rash or calf pain}."
    results:
      Pulmonary edema; Pulmonary congestion:
        - "Chest film shows mild @ with {cardiomegaly|a small pleural effusion}, and no pneumonia."
  coronary disease:
    share: 0.2
    medications: [aspirin 81 mg daily]
    diagnoses:
      Coronary artery disease; Ischemic heart disease:
        - "@ with a prior {myocardial infarction|MI}; continue aspirin."
        - "@, at risk from {hyperlipidemia|past smoking}; stress test if angina worsens."
    symptoms:
      Chest pain; Chest tightness; Angina pectoris:
        - "@ when walking uphill, relieved by rest, without {dyspnea|palpitations|syncope}."
  arrhythmia:
    share: 0.1
    medications: [apixaban 2.5 mg twice daily]
    diagnoses:
      Atrial fibrillation: ["@, rate controlled; apixaban to prevent stroke.", "@ without {bradycardia|tachycardia}."]
    symptoms:
      Palpitations: ["Short runs of @ without {syncope|chest pain|dizziness}."]
  lipids:
    share: 0.35
    medications: [atorvastatin 40 mg nightly]
    diagnoses:
      Hyperlipidemia; Dyslipidemia; Hypercholesterolemia:
        - "@: LDL {62..130} on atorvastatin, without myalgia."
        - "@ adds to the risk of {coronary artery disease|cardiovascular disease}; continue the statin."
  renal anemia:
    share: 0.5
    only: [severe, failing, dialysis]
    medications: ["epoetin alfa {4000|6000|10000} units weekly"]
    diagnoses:
      Anemia; Anemia of chronic kidney disease; Anemia of chronic disease; Normocytic anemia:
        - "@: continue {epoetin alfa|EPO}, aiming for a hemoglobin of 10 to 11."
        - "@ with {fatigue|pallor}; rule out iron deficiency before raising epoetin alfa."
    symptoms: &tired
      Fatigue; Tiredness; Asthenia; Malaise:
        - "Ongoing @ that limits {housework|shopping|walking}, {perhaps|possibly} from anemia."
        - "@ by the afternoon, with {poor sleep|poor appetite|muscle weakness}."
    results:
      Low hemoglobin; Anemia: ["Blood count shows @ at {8.4..10.4} g/dL, with no {leukopenia|thrombocytopenia}."]
  low iron:
    share: 0.14
    medications: [ferrous sulfate 325 mg every other day]
    diagnoses:
      Iron deficiency anemia; Iron deficiency:
        - "@, ferritin {12..60}; {no melena|constipation on oral iron}, so consider IV iron."
    signs:
      Pallor: ["Conjunctival @ without jaundice."]
  marrow:
    share: 0.06
    diagnoses:
      Refractory anemia; Myelodysplasia:
        - "@ on marrow biopsy, with {leukopenia|thrombocytopenia}; transfuse as hematology advises."
        - "@ with persistently low hemoglobin; hematology follows the blast count."
    symptoms: *tired
  rheumatoid:
    share: 0.07
    medications: [hydroxychloroquine 200 mg daily]
    diagnoses:
      Rheumatoid arthritis:
        - "@ with {joint pain|arthralgia} and morning stiffness; methotrexate avoided given kidney function."
        - "@ with mild arthritis of the wrists; rheumatology follows."
    symptoms:
      Arthralgia; Arthritis: ["@ in both hands, with {joint swelling|joint stiffness} on waking."]
  bone:
    share: 0.45
    only: [severe, failing, dialysis]
    medications: [sevelamer 800 mg with meals, calcitriol 0.25 mcg daily]
    diagnoses:
      Hyperparathyroidism; Secondary hyperparathyroidism:
        - "@, PTH {180..620}, driven by {hyperphosphatemia|vitamin D deficiency}; continue calcitriol."
      Renal osteodystrophy; Mineral and bone disorder:
        - "@ with {bone pain|osteoporosis|hyperphosphatemia}; continue sevelamer."
    results:
      Hyperphosphatemia: ["@ at {5.6..7.8} despite sevelamer, {with hypocalcemia|without hypercalcemia}."]
  itch:
    share: 0.35
    only: [failing, dialysis]
    symptoms:
      Pruritus; Uremic pruritus: ["@ over the back and arms, {without rash|with dry skin|causing poor sleep}."]
      Restless legs: ["@ in the evening, adding to {insomnia|poor sleep}."]
    signs:
      Dry skin; Xerosis: ["@ on the shins, with scratch marks from {itching|pruritus} and no rash."]
  acidosis:
    share: 0.35
    only: [severe, failing]
    medications: [sodium bicarbonate 650 mg twice daily]
    diagnoses:
      Metabolic acidosis; Acidosis:
        - "@ from {CKD|renal failure}; continue alkali, aiming for a bicarbonate of 22."
        - "@, which may worsen {hyperkalemia|bone loss}; recheck in a month."
    results:
      Low serum bicarbonate: ["@ at {16..21}, in keeping with {CKD|renal failure}."]
  gout:
    share: 0.13
    medications: [allopurinol 100 mg daily]
    diagnoses:
      Gout; Gouty arthritis:
        - "@ with hyperuricemia; continue allopurinol."
        - "@, last flare of {joint pain|toe pain} {2..9} months ago; prednisone for flares, not NSAIDs."
  nephrosis:
    share: 0.25
    unless: [diabetes, nephrosclerosis]
    only: [moderate, severe]
    diagnoses:
      Focal segmental glomerulosclerosis; Membranous nephropathy:
        - "@ on kidney biopsy, with heavy proteinuria."
      Nephrotic syndrome; Nephrotic range proteinuria:
        - "@ with {hypoalbuminemia|edema|hyperlipidemia}; watch for thrombosis."
    symptoms:
      Foamy urine: ["Has noticed @ and {puffy eyes|ankle swelling} in the morning."]
    signs:
      Generalized edema; Anasarca: ["@ with {ascites|periorbital edema} and sacral pitting."]
    results:
      Hypoalbuminemia; Hypoproteinemia: ["@ reflects urinary losses from {proteinuria|nephrotic syndrome}."]
  nephritis:
    share: 0.35
    unless: [diabetes, nephrosclerosis, nephrosis]
    only: [moderate, severe]
    diagnoses:
      Glomerulonephritis; IgA nephropathy; Nephritic syndrome; Lupus nephritis:
        - "@ with {hematuria|microscopic hematuria} and proteinuria; kidney biopsy reviewed."
        - "@, {quiet|in partial remission}; follow complement levels and the urine sediment."
    results:
      Hematuria; Microscopic hematuria: ["Urinalysis shows @ with {proteinuria|dysmorphic cells}, and no pyuria."]
  cysts:
    share: 0.16
    unless: [diabetes, nephrosclerosis, nephrosis, nephritis]
    diagnoses:
      Polycystic kidney disease; Renal cyst:
        - "@ on ultrasound, {without hydronephrosis|with occasional flank pain}; image again next year."
  prostate:
    share: 0.25
    only: [man]
    unless: [dialysis]
    medications: [tamsulosin 0.4 mg nightly]
    diagnoses:
      Benign prostatic hyperplasia: ["@ with {nocturia|urinary hesitancy}; continue tamsulosin."]
    symptoms:
      Urinary retention; Incomplete bladder emptying:
        - "Troubled by @ with {urinary hesitancy|a weak stream|urinary incontinence}, likely from BPH."
      Nocturia: ["@ {2..4} times a night, without {dysuria|polyuria}."]
  mood:
    share: 0.17
    medications: [sertraline 50 mg daily]
    diagnoses:
      Depression; Low mood: ["@ with {anxiety|insomnia}; continue sertraline and offer counseling."]
    symptoms:
      Insomnia; Poor sleep: ["@ most nights, with {anxiety|daytime drowsiness|fatigue}."]
      Memory impairment; Forgetfulness: ["Family have noticed @ and missed doses, without {confusion|disorientation}."]
  lungs:
    share: 0.08
    medications: [tiotropium inhaler daily]
    diagnoses:
      Chronic obstructive pulmonary disease: ["@ with {wheezing|cough} at baseline; continue the inhaler."]
  albuminuria:
    share: 0.7
    only: [moderate, severe]
    unless: [nephrosis, nephritis]
    results:
      Proteinuria; Albuminuria; Microalbuminuria:
        - "Spot urine shows @ {without hematuria|with a bland sediment}."
        - "@ persists, likely from {CKD|hypertension|glomerular disease}."

episodes:  # these belong to one note
  dehydration:
    share: 0.14
    unless: [dialysis, failing, heart failure, nephrosis]
    labs: Those are baseline values; today's creatinine is {1.6..2.4} times as high.
    diagnoses:
      Acute kidney injury; Acute renal failure; Prerenal azotemia; Acute tubular necrosis:
        - "@ with oliguria, {likely|probably} from {volume depletion|hypotension}; hold any diuretic or ACE inhibitor."
        - "@ on CKD; ultrasound to exclude hydronephrosis, and no need for dialysis today."
      Dehydration; Hypovolemia; Volume depletion:
        - "@ from {vomiting|diarrhea}, with {tachycardia|orthostatic hypotension}; give saline."
    symptoms:
      Diarrhea; Loose stools: ["@ for {2..5} days, with {abdominal pain|vomiting} and poor intake."]
      Nausea; Queasiness: ["@ after meals, with {vomiting|poor appetite|abdominal pain}."]
      Oliguria; Decreased urine output: ["@ since yesterday, with {thirst|dark urine} but no anuria."]
  urine infection:
    share: 0.08
    unless: [dialysis]
    diagnoses:
      Urinary tract infection; Cystitis:
        - "{Probable|Suspected} @ with {pyuria|dysuria}; culture sent and cephalexin started."
        - "@ without signs of {pyelonephritis|sepsis}; treat for seven days."
    symptoms:
      Dysuria; Burning on urination: ["@ for {2..4} days, with {urinary urgency|cloudy urine} but no fever."]
      Urinary frequency; Urinary urgency: ["New @ with {dysuria|suprapubic pain|nocturia}."]
    results:
      Pyuria; Bacteriuria: ["Urinalysis shows @ and nitrites, suggesting {UTI|cystitis}."]
  stone:
    share: 0.06
    unless: [dialysis, transplant]
    diagnoses:
      Nephrolithiasis; Urolithiasis: ["@ with {renal colic|hematuria}; strain the urine and refer to urology."]
    symptoms:
      Flank pain; Loin pain; Renal colic: ["Sudden @ spreading to the groin, with {gross hematuria|nausea|vomiting}."]
    results:
      Hydronephrosis; Obstructive uropathy: ["CT shows mild @ above a {4..8} mm stone, with other small kidney stones."]
  bacteremia:
    share: 0.17
    only: [dialysis, transplant]
    labs: White count {12.5..19.0}, lactate {1.4..3.2}.
    diagnoses:
      Bacteremia; Bloodstream infection; Sepsis:
        - "{Possible|Suspected} @ with {fever|leukocytosis|tachycardia}; cultures drawn and antibiotics started."
    symptoms:
      Chills; Rigors: ["@ overnight, with {fever|malaise|myalgia}."]
      Confusion; Altered mental status; Disorientation; Delirium: &confused
        - "Family report @ since yesterday, with {lethargy|agitation} but no {headache|seizure}."
  encephalopathy:
    share: 0.16
    only: [failing]
    diagnoses:
      Uremic encephalopathy: ["Concern for @ with {asterixis|confusion}; arrange urgent dialysis."]
    symptoms:
      Confusion; Altered mental status; Disorientation: *confused
      Lethargy; Drowsiness: ["Increasing @ through the day, with {confusion|poor appetite}."]
  potassium:
    share: 0.16
    only: [severe, failing, dialysis]
    diagnoses:
      Hyperkalemia:
        - "@ at {5.6..6.3}, without {muscle weakness|palpitations}; ECG, diet review and a binder."
        - "@, made worse by {acidosis|constipation}; repeat the level tomorrow."
  salts:
    share: 0.14
    only: [moderate, transplant]
    diagnoses:
      Hypokalemia; Hypomagnesemia:
        - "@, mild, without {muscle weakness|palpitations|muscle cramps}; replace and repeat the level."
      Hyponatremia; Hypernatremia: ["@, mild, without {confusion|seizure|headache}; review water intake."]
  access:
    share: 0.12
    only: [dialysis]
    diagnoses:
      Fistula stenosis; Fistula thrombosis: ["Possible @, with poor flows on hemodialysis; urgent duplex requested."]
